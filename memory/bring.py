"""Copying the memories of another folder into this one. The source is only read, and nothing is overwritten."""

from dataclasses import dataclass, field
from pathlib import Path

from ..policies.secrets.filter import find_secrets
from ..policies.verdict import Denied
from ..policies.writes import kind_of
from ..settings.messages import say
from .draft import Draft
from .folder import Snapshot, read_folder
from .format.index import Indexes
from .format.lines import bare_lines, join_like, plain
from .format.links import entry_of, same_name
from .state.receipts import Arrivals


@dataclass
class Tally:
    """What became of each file of the source. Its index is merged, and is not among them."""

    copied: list[str] = field(default_factory=list)
    identical: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


def bring(draft: Draft, source: Path, arrivals: Arrivals | None = None) -> Tally:
    """With `arrivals`, what came before and was removed here stays away."""
    old, notes = read_folder(source), draft.run.notes
    tally = Tally(refused=list(old.problems))
    notes += old.problems.values()
    for path, text in old.files.items():
        if path == old.index:
            continue
        is_removed = path not in draft.files and arrivals and arrivals.came_before(path, plain(text))
        if is_removed or (path in draft.files and plain(draft.files[path]) == plain(text)):
            tally.identical.append(path)
        elif path in draft.files:
            tally.conflicting.append(path)
            notes.append(say("location.differs", path=path, folder=source))
        else:
            try:
                tally.copied.append(draft.write(path, text))
            except Denied as denial:
                outcome = tally.conflicting if denial.verdict.rule == "write.twin" else tally.refused
                outcome.append(path)
                notes.append(say("location.not_brought", path=path, why=denial))
    lines = set(filter(str.strip, bare_lines(old.files.get(old.index, ""))))
    _merge_index(draft, old, {line for line in lines if arrivals and arrivals.came_before(line)})
    if arrivals:
        for path in (*tally.copied, *tally.identical):
            arrivals.add(path, plain(old.files[path]))
        for line in lines.intersection(bare_lines(draft.files.get(draft.base.index, ""))):
            arrivals.add(line)
    return tally


def _merge_index(draft: Draft, old: Snapshot, earlier: set[str]) -> None:
    """An entry comes along if its file is here and not yet listed; any other line, if it is new."""
    main = draft.base.index
    ours, listed = bare_lines(draft.files.get(main, "")), Indexes(draft.files, main).listed()
    there = {same_name(path) for path in draft.files if kind_of(path) != "journal"} - listed
    gone = []

    lines = bare_lines(old.files.get(old.index, ""))
    new_prose = _new_prose(lines, {*ours, *earlier})

    def is_wanted(number: int, line: str) -> bool:
        if not (entry := entry_of(line)):
            return number in new_prose if line in ours else line not in earlier
        if (name := same_name(entry.path)) not in there and name not in listed:
            gone.append(entry.path)
        return name in there

    theirs = [line for number, line in enumerate(lines) if is_wanted(number, line)]
    clean = [line for line in theirs if not find_secrets(line)]
    if gone:
        draft.run.notes.append(say("imports.entries_left", count=len(gone), first=gone[0]))
    if len(clean) < len(theirs):
        draft.run.notes.append(say("imports.secret_lines", count=len(theirs) - len(clean), path=old.index))
    if "".join(clean).strip():
        try:
            draft.write(main, join_like(draft.files.get(main, old.files[old.index]), ours + clean))
        except Denied as denial:
            draft.run.notes.append(say("location.not_brought", path=old.index, why=denial))


def _new_prose(lines: list[str], ours: set[str]) -> set[int]:
    """A paragraph, table or piece of code with anything new in it comes whole, with the blank line before it."""
    from markdown_it import MarkdownIt  # every command imports this file, and few get here

    whole: set[int] = set()
    for token in MarkdownIt("commonmark").disable("inline").parse("\n".join(lines)):
        if token.level == 0 and token.map and not token.type.endswith("list_open"):
            start, end = token.map
            if any(line not in ours and not entry_of(line) for line in lines[start:end]):
                follows_a_blank = start > 0 and not lines[start - 1].strip()
                whole.update(range(start - 1 if follows_a_blank else start, end))
    return whole
