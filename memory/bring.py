"""Copying the memories of another folder into this one. The source is only read, and nothing is overwritten."""

from pathlib import Path

from ..policies.verdict import Denied
from ..policies.writes import kind_of
from ..settings.messages import say
from .draft import Draft
from .folder import read_folder
from .index import Indexes
from .lines import bare_lines, join_like, plain
from .links import entry_of, same_name


def bring(draft: Draft, source: Path) -> None:
    old = read_folder(source)
    notes = draft.run.notes
    notes += old.problems.values()
    for path, text in old.files.items():
        if path == old.index or (path in draft.files and plain(draft.files[path]) == plain(text)):
            continue
        if path in draft.files:
            notes.append(say("location.differs", path=path, folder=source))
            continue
        try:
            draft.write(path, text)
        except Denied as denial:
            notes.append(say("location.not_brought", path=path, why=denial))
    main = draft.base.index
    ours, listed = bare_lines(draft.files.get(main, "")), Indexes(draft.files, main).listed()
    there = {same_name(path) for path in draft.files if kind_of(path) != "journal"} - listed

    def is_wanted(line: str) -> bool:
        entry = entry_of(line)
        return same_name(entry.path) in there if entry else line not in ours

    if (theirs := list(filter(is_wanted, bare_lines(old.files.get(old.index, ""))))) and "".join(theirs).strip():
        try:
            draft.write(main, join_like(draft.files.get(main, old.files[old.index]), ours + theirs))
        except Denied as denial:
            notes.append(say("location.not_brought", path=old.index, why=denial))
