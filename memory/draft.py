"""A draft: changes to a memory folder that exist only in memory until `Memory.commit` takes them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..policies.verdict import Denied
from ..policies.writes import check_helper_deletes, check_new_name, check_text, kind_of, memory_path
from .folder import Snapshot
from .format.index import keep_in_step, lines_by_link
from .format.lines import conform
from .format.links import same_name
from .format.topic import parse
from .health import index_overflow
from .okf.entry import check_change
from .review.refusals import Refusals
from .run import Change, Run


@dataclass
class Evidence:
    """What a language model's new statements are checked against, besides the memory as it was."""

    written: dict[str, str] = field(default_factory=dict)
    """The text that the model gave each file, before code added anything."""
    said: dict[str, list[str]] = field(default_factory=dict)
    """For each path, the person's own words in the quoted messages, and the replies that those answer."""
    foreign: list[str] = field(default_factory=list)
    """Text that the model saw and nobody vouches for: what was pasted, and what it read in the project."""


class Draft:
    """Path and secret rules bind every actor. Pins, journals and earlier refusals bind helpers only."""

    def __init__(self, base: Snapshot, run: Run, vault_project: str = "") -> None:
        self.base, self.run, self.vault_project = base, run, vault_project
        self.files = dict(base.files)
        """The folder as it would be."""
        self.evidence: Evidence | None = None
        self.unsourced: list[str] = []
        """For text that is checked in another way than by `evidence`: what was found to have no source."""
        self.refusals = Refusals(())
        self.cursor = ""
        self.handles: list[str] = []
        """The items of `cursor` that count as handled once this run is."""
        self.newer: frozenset[str] = frozenset()
        """Memories that are younger than the turns being read, which must not overrule them."""
        self.has_index = True
        """A conversation's contexts have no MEMORY.md. Neither has a vault, whatever this says."""
        self.passing: Callable[[str], bool] = lambda path: False
        """Which files hold text that is meant to be replaced, so that losing it is no drop."""
        self.opens_journal = False
        """Set by the journal's own operations, in which code and no model puts the file together."""
        self.is_correction = True
        """Whether what it changes is news, which must load in the next conversation."""

    def topics(self) -> dict[str, str]:
        return {path: text for path, text in self.files.items() if kind_of(path) == "memory"}

    def path(self, given: str) -> str:
        path = memory_path(self.base.folder, given)
        if path in self.base.problems:
            raise Denied("write.unreadable", problem=self.base.problems[path])
        return path

    def read(self, given: str) -> str:
        if (path := self.path(given)) not in self.files:
            raise Denied("write.missing", path=path)
        return self.files[path]

    def write(self, given: str, text: str, tidying: bool = False) -> str:
        """Stage a whole file, saved the way the old one was, and return its path. Only tidying moves a pin's line."""
        path = self.path(given)
        old = self.files.get(path)
        if old is None and path != self.base.index:
            check_new_name(path, (*(self.base.files | self.files), *self.base.problems, *self._other_files()))
        text = conform(old or "", text)
        check_text(path, self.base.files.get(path, ""), text)
        check_change(path, self.base.files.get(path), text, bool(self.vault_project), self.run.by_person)
        if not self.run.by_person:
            self._check_helper(path, text)
            if kind_of(path) == "index" and not tidying:
                self._check_pinned_lines(path, text)
        self.files[path] = text
        self.run.reasons.pop(path, None)
        return path

    def is_fit_name(self, given: str) -> bool:
        """Whether a new file could have this name, were no other file in the way."""
        try:
            check_new_name(self.path(given), ())
        except Denied:
            return False
        return True

    def check_delete(self, given: str) -> str:
        self.read(given)
        path = self.path(given)
        if not self.run.by_person:
            check_helper_deletes(path)
            check_change(path, self.base.files.get(path), None, bool(self.vault_project), by_person=False)
            self._check_helper(path, None)
        return path

    def delete(self, given: str, reason: str) -> str:
        path = self.check_delete(given)
        del self.files[path]
        self.run.reasons[path] = reason
        return path

    def cite(self, path: str, quote: str) -> None:
        if [path, quote] not in self.run.quotes:
            self.run.quotes.append([path, quote])

    def changes(self) -> list[Change]:
        """What was staged, as a net effect."""
        changed = {path for path, _ in self.base.files.items() ^ self.files.items()}
        paths = sorted(changed, key=lambda path: (kind_of(path) == "index", path))
        return [Change(path, self.base.files.get(path), self.files.get(path)) for path in paths]

    def sync_index(self) -> None:
        if self.has_index and not self.vault_project:
            self.files |= keep_in_step(self.files, self.base.index, self.changes(), self.is_correction)

    def finish(self) -> Run:
        """Bring the index into step, and note the net effect on the run. An undo has the index as it must be."""
        run = self.run
        if not run.undoes:
            self.sync_index()
        run.changes = self.changes()
        if any(change.path == self.base.index for change in run.changes):
            run.notes += index_overflow(self.files.get(self.base.index, ""))
        written = {change.path for change in run.changes if change.after}
        run.quotes = [[path, quote] for path, quote in run.quotes if path in written]
        return run

    def _other_files(self) -> list[str]:
        """A folder is listed with a child, so that it is not taken for a file."""
        return [f"{path}/." if (self.base.folder / path).is_dir() else path for path in self.base.others]

    def _check_pinned_lines(self, index: str, text: str) -> None:
        """The index line is the part of a memory that every conversation loads."""
        old, new = (lines_by_link(index, version) for version in (self.files.get(index, ""), text))
        for path, topic in self.topics().items():
            if old.get(same_name(path)) != new.get(same_name(path)) and parse(topic).pinned:
                raise Denied("write.pinned", path=path)

    def _check_helper(self, path: str, text: str | None) -> None:
        old = self.base.files.get(path)
        if text == old:
            return
        if kind_of(path) == "journal" and not self.opens_journal:
            raise Denied("write.journal", path=path)
        if path in self.newer:
            raise Denied("memory.newer", path=path)
        if parse(old or "").pinned:
            raise Denied("write.pinned", path=path)
        if parse(text or "").pinned:
            raise Denied("write.pins", path=path)
        if run := self.refusals.of(Change(path, old, text)):
            raise Denied("write.refused_before", path=path, run=run)
