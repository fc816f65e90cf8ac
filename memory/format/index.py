"""Keeping MEMORY.md in step with the topic files. An index holds much that exists nowhere else, so it is only ever
edited one line at a time."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import PurePosixPath

from ...policies.secrets.filter import redact
from ...policies.writes import kind_of
from ..run import Change
from .lines import bare_lines, join_like, split_lines
from .links import Link, entry_of, is_sole_entry, link_to, links_in, may_link, same_name
from .prose import shown
from .statements import shorten, summary
from .topic import parse

MAX_LINES = 200
MAX_BYTES = 25_000
FEW = 20
"""Looking for more names than these in a line takes longer than reading its links."""


def loaded_lines(index: str) -> int:
    """How many of an index's lines a host loads."""
    sizes = accumulate(len(line.encode()) for line in split_lines(index)[:MAX_LINES])
    return sum(size <= MAX_BYTES for size in sizes)


def not_loaded(index: str) -> list[str]:
    return [line for line in bare_lines(index)[loaded_lines(index) :] if line.strip()]


def hook_of(text: str) -> str:
    topic = parse(redact(text))
    return shorten(re.sub(r"\[REDACTED:[^]]*\]", "…", topic.get("description") or summary(topic.body, 10_000)), 150)


def hook_in(line: str, link: Link) -> str:
    return line[link.end :].strip(" -–—:：*_")


def entry_for(path: str, text: str) -> str:
    name = parse(redact(text)).get("name")
    title = re.sub(r"[-_\s]+", " ", name if name and "[REDACTED:" not in name else PurePosixPath(path).stem).strip()
    hook = hook_of(text).replace("](", "] (")
    return f"- {link_to(shorten(title[:1].upper() + title[1:], 60), path)}" + (f" — {hook}" if hook else "")


class Indexes:
    """A folder's index files as lines that can be edited. `main` is the one that hosts load."""

    def __init__(self, files: Mapping[str, str], main: str) -> None:
        self.main = main
        self._texts = {main: ""} | {path: text for path, text in files.items() if kind_of(path) == "index"}
        self.lines = {path: bare_lines(text) for path, text in self._texts.items()}

    def edited(self) -> dict[str, str]:
        return {
            path: join_like(self._texts.get(path, ""), lines)
            for path, lines in self.lines.items()
            if lines != bare_lines(self._texts.get(path, ""))
        }

    def loaded(self, lines: list[str]) -> int:
        return loaded_lines(join_like(self._texts[self.main], lines))

    def links(self, to: Collection[str] | None = None) -> list[tuple[str, int, Link]]:
        """Every link into the folder, with its file and line. An example in a code block is none.

        With `to`, lines that cannot link to one of these names may be left out.
        """
        is_all, names = to is None or len(to) > FEW, [path.rpartition("/")[2] for path in to or ()]
        found = []
        for file, lines in self.lines.items():
            fenced = False
            for number, line in enumerate(lines):
                fenced ^= line.lstrip().startswith(("```", "~~~"))
                if "](" in line and not fenced and (is_all or may_link(line, names)):
                    found += [(file, number, link) for link in links_in(line, file) if link.path]
        return found

    def listed(self, among: Collection[str] | None = None) -> set[str]:
        return {same_name(link.path) for _, _, link in self.links(among)}

    def unlink(self, paths: Iterable[str], is_fact: Callable[[str, str], bool] = lambda _, __: False) -> None:
        """Drop the entries of these files. In prose, or beside other links, only the link goes and its words stay.

        So do the words of an entry for whose title and hook `is_fact` holds.
        """
        gone = set(paths)
        for file, number, link in reversed(self.links(set(map(same_name, gone)))):
            if link.path in gone:
                line = self.lines[file][number]
                if is_sole_entry(line, link, file) and not is_fact(link.title, hook_in(line, link)):
                    del self.lines[file][number]
                else:
                    self.lines[file][number] = line[: link.start] + link.title.removesuffix(".md") + line[link.end :]

    def add(self, entries: Sequence[str]) -> None:
        """Append entries or, if they would not load there, put them above the first entry."""
        lines = self.lines[self.main]
        if self.loaded([*lines, *entries]) == len(lines) + len(entries):
            lines += entries
            return
        first = next((number for number, line in enumerate(lines) if entry_of(line)), len(lines))
        if self.loaded([*lines[:first], *entries]) < first + len(entries):
            first = 1 if lines and lines[0].startswith("# ") else 0
        lines[first:first] = entries


def lines_by_link(path: str, index: str) -> dict[str, list[str]]:
    """For each file that an index links to, the lines that show it."""
    indexes, found = Indexes({path: shown(index)}, path), dict[str, list[str]]()
    for _, number, link in indexes.links():
        found.setdefault(same_name(link.path), []).append(indexes.lines[path][number])
    return found


def keep_in_step(files: Mapping[str, str], main: str, changes: Sequence[Change], surface: bool) -> dict[str, str]:
    """The index files' new texts after `changes`, which `files` already shows.

    With `surface`, the entry of an updated memory moves into the part that loads, so that a correction takes effect.
    """
    indexes = Indexes(files, main)
    topics = [change for change in changes if kind_of(change.path) == "memory"]
    there = {same_name(path) for path in files}
    deleted = {same_name(change.path) for change in topics if change.after is None} - there
    if deleted:
        indexes.unlink(link.path for _, _, link in indexes.links(deleted) if same_name(link.path) in deleted)
    updated = {same_name(change.path): change for change in topics if change.op == "update"}
    loaded, entries = indexes.loaded(indexes.lines[main]), []
    links = indexes.links(updated) if updated else []
    in_sight = {same_name(link.path) for file, number, link in links if file == main and number < loaded}
    for file, number, link in reversed(links):
        line = indexes.lines[file][number]
        if (change := updated.get(same_name(link.path))) and is_sole_entry(line, link, file):
            indexes.lines[file][number] = line = _refreshed(line, link, change)
            if surface and same_name(link.path) not in in_sight and "/" not in file:
                entries.append(indexes.lines[file].pop(number).lstrip())
    names = {same_name(change.path) for change in topics}
    listed = indexes.listed(None if any(kind_of(change.path) == "index" for change in changes) else names)
    listed |= {same_name(link.path) for entry in entries for link in links_in(entry)}
    entries += [entry_for(c.path, c.after) for c in topics if c.after is not None and same_name(c.path) not in listed]
    indexes.add(entries + _entries_lost(files, changes, listed | names))
    return indexes.edited()


def _refreshed(line: str, link: Link, change: Change) -> str:
    """A hook that only repeated the old file follows the new one. A hook in the person's own words stays."""
    before, after = change.before or "", change.after or ""
    if line == entry_for(change.path, before):
        return entry_for(change.path, after)
    separator, hook = re.split(r"(?=[^-–—:：*_\s])|\Z", line[link.end :], maxsplit=1)
    repeats = len(hook) > 3 and hook.rstrip(".。…") in before and hook.rstrip(".。…") not in after
    return line[: link.end] + separator + hook_of(after).replace("](", "] (") if repeats else line


def _entries_lost(files: Mapping[str, str], changes: Sequence[Change], listed: set[str]) -> list[str]:
    """Entries that an edit of the index dropped although their files are still there."""
    there = {same_name(path): path for path in files}
    lost = {}
    for change in changes:
        for line in bare_lines(change.before or "") if kind_of(change.path) == "index" else ():
            for link in links_in(line, change.path):
                if (name := same_name(link.path)) in there and name not in listed:
                    is_entry = entry_of(line) == link and len(links_in(line)) == 1
                    lost[name] = line if is_entry else entry_for(there[name], files[there[name]])
    return list(lost.values())
