"""Importing pi-memory's folder, entry by entry. Its MEMORY.md becomes topic files, and its journals join ours."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ...memory.bring import Tally
from ...memory.draft import Draft
from ...memory.folder import Snapshot, read_folder
from ...memory.format.lines import plain
from ...memory.format.links import entry_of
from ...memory.journal import scratchpad
from ...memory.journal.entries import Entry, entries_of, text_in, without_entries
from ...memory.journal.log import day_of, merged
from ...memory.journal.long_term import Standing, add_entry, sections_of
from ...memory.state.receipts import Arrivals
from ...policies.secrets.filter import MARKER, find_secrets, redact
from ...policies.verdict import Denied
from ...policies.writes import MAX_BYTES
from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ..briefing import pieces_of
from ..imports.imported import Imported, import_into
from ..workspace import Workspace
from .pi_pieces import growth, key_of, keyed_pieces, lines_of, spaced

ROOM = MAX_BYTES - 1200
"""For an entry's text, beside its stamp and frontmatter."""


def import_pi(workspace: Workspace, source: Path, dry_run: bool) -> list[Imported]:
    theirs = read_folder(source)
    _check_store(theirs)

    def fill(draft: Draft) -> Tally:
        importer = _Importer(draft, theirs, Arrivals(draft, workspace.memory.ledger, "pi"))
        for path in theirs.files:
            importer.take(path)
        if records := [path for path in theirs.others if re.fullmatch(r"recovery/.*\.json", path)]:
            draft.run.notes.append(say("journal.recovery_left", count=len(records)))
        if not workspace.settings.journal:
            draft.run.notes.append(say("journal.off"))
        return importer.tally

    return [import_into(workspace.memory, source, fill, dry_run)]


def _check_store(theirs: Snapshot) -> None:
    names = {*theirs.files, *theirs.problems, *theirs.others}
    if names.isdisjoint((scratchpad.scratchpad_path(theirs), "daily")):
        if theirs.index not in names:
            raise InputError("journal.no_store", folder=theirs.folder)
        links = [entry_of(line) for line in re.findall(r"(?m)^(?!#).*\S", plain(theirs.files.get(theirs.index, "")))]
        if links and all(link and link.path in theirs.files for link in links):
            raise InputError("journal.an_index", folder=theirs.folder)


class _Importer:
    def __init__(self, draft: Draft, theirs: Snapshot, arrivals: Arrivals) -> None:
        self._draft, self._theirs, self._arrivals = draft, theirs, arrivals
        self.tally = Tally(refused=list(theirs.problems))
        self._filed = Counter[str]()
        draft.run.notes += theirs.problems.values()

    def take(self, path: str) -> None:
        text = plain(self._theirs.files[path])
        try:
            if path == self._theirs.index:
                self._long_term(path, text)
            elif path == scratchpad.scratchpad_path(self._theirs):
                self._scratchpad(path, text)
            elif day_of(path):
                self._log(path, text)
            else:
                self._other(path, text)
        except (Denied, DreamwardError) as error:
            self._refuse(path, say("location.not_brought", path=path, why=error))

    def _long_term(self, path: str, text: str) -> None:
        standing, entries = Standing.of(self._draft.topics()), entries_of(text)
        start, sections = 0, []
        for section in sections_of(text[: next((entry.start for entry in entries if entry.stamp), None)]):
            start = text.index(section, start)
            sections.append(Entry("", section, start, start + len(section)))
            start += len(section)
        entries = [*sections, *(entry for entry in entries if entry.stamp and entry.text)]
        changed = f"{datetime.fromtimestamp(max(self._theirs.modified[path], 0)):%F %T}"
        latest = min([changed, *(entry.time for entry in entries if entry.time)])
        new = self._new(path, text, entries, lambda entry: entry in standing or not growth(path, entry, self._arrivals))
        for entry in dict.fromkeys(new):
            try:
                self._file(path, entry, latest)
            except Denied as denial:
                self._refuse(path, say("location.not_brought", path=_place(path, text, entry), why=denial))

    def _file(self, path: str, entry: Entry, latest: str) -> None:
        text = growth(path, entry, self._arrivals)
        size = len(text) if len(text.encode()) <= ROOM else ROOM // (1 if text.isascii() else 4)
        for piece in (pieces := list(pieces_of(text, size))):
            add_entry(self._draft, replace(entry, text=piece.strip("\n")), self._filed[entry.time or latest], latest)
            self._filed[entry.time or latest] += 1
        if len(pieces) > 1:
            self._draft.run.notes.append(say("journal.split_entry", place=f"{path} {entry.time}", count=len(pieces)))
        self._copied(path, [entry])

    def _log(self, path: str, text: str) -> None:
        ours, entries = text_in(self._draft.base, path), entries_of(text)
        if new := self._new(path, text, entries, set(entries_of(ours)).__contains__):
            rest = without_entries(text, _others(entries, new))
            self._draft.write(path, merged(ours, new) if ours.strip() else rest)
            self._copied(path, new)

    def _scratchpad(self, path: str, text: str) -> None:
        ours = scratchpad.scratchpad_of(self._draft.base)
        there, entries = {key_of(path, entry) for entry in lines_of(ours)}, list(lines_of(text))
        if new := self._new(path, text, entries, lambda entry: key_of(path, entry) in there):
            rest = without_entries(text, _others(entries, new))
            rest = scratchpad.with_lines(ours, *spaced(text, entries, new)) if ours.strip() else rest
            self._draft.write(scratchpad.scratchpad_path(self._draft.base), rest)
            self._copied(path, new)

    def _other(self, path: str, text: str) -> None:
        """pi-memory searches any Markdown file that is put into its folder."""
        ours = self._draft.files.get(path)
        new = self._new(path, text, [Entry("", text, 0, len(text))], lambda _: ours is not None and plain(ours) == text)
        if new and ours is not None:
            self.tally.conflicting.append(path)
            self._draft.run.notes.append(say("location.differs", path=path, folder=self._theirs.folder))
        elif new and text.strip():
            self._draft.write(path, text)
            self._copied(path, new)

    def _new(self, path: str, text: str, entries: list[Entry], is_there: Callable[[Entry], bool]) -> list[Entry]:
        """A secret is looked for in the whole file, as it may be known only by the lines around it."""
        new, secrets = [], find_secrets(text)
        for entry in entries:
            if self._arrivals.came_before(*key_of(path, entry)) or is_there(entry):
                self.tally.identical.append(path)
                self._arrived(path, entry)
            elif kinds := [s.kind for s in secrets if s.start < entry.end and entry.start < s.end]:
                self._refuse(path, say("journal.secret_entry", place=_place(path, text, entry), kind=kinds[0]))
            elif MARKER.search(entry.text):
                self._refuse(path, say("journal.marked_entry", place=_place(path, text, entry)))
            else:
                new.append(entry)
        return new

    def _refuse(self, path: str, note: str) -> None:
        self.tally.refused.append(path)
        self._draft.run.notes.append(redact(note))

    def _copied(self, path: str, entries: list[Entry]) -> None:
        self.tally.copied += [path] * len(entries)
        for entry in entries:
            self._arrived(path, entry)

    def _arrived(self, path: str, entry: Entry) -> None:
        for key in {key_of(path, entry), *(keyed_pieces(path, entry).values() if path == self._theirs.index else ())}:
            self._arrivals.add(*key)


def _others(entries: list[Entry], chosen: list[Entry]) -> list[Entry]:
    starts = {entry.start for entry in chosen}
    return [entry for entry in entries if entry.start not in starts]


def _place(path: str, text: str, entry: Entry) -> str:
    line = text.count("\n", 0, entry.start) + 1
    return f"{path}:{line} ({entry.time})" if entry.time else f"{path}:{line}"
