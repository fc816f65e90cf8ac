"""Reading a memory folder, whole, at one moment."""

import os
import re
import stat
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..policies.writes import INDEX, fold, is_link
from ..settings.environment import is_spelt_in_utf8
from ..settings.errors import DreamwardError
from ..settings.files import DEEPEST, MOST_BYTES, UnfitError, decoded
from ..settings.messages import say
from .commit.place import Place, place_of
from .search.listing import Stamp, is_settled

MAX_READ = MOST_BYTES
MOST_NAMES = 50_000
MOST_TEXT = 128 << 20
MOST_LINES = 100_000
LONGEST_LINE = 128 << 10

Known = dict[str, tuple[Stamp, str]]
"""The text of each file that was read before, and a stamp that any later edit changes."""


@dataclass
class Snapshot:
    folder: Path
    files: dict[str, str] = field(default_factory=dict)
    """The exact text of each Markdown file, by its `/` path."""
    modified: dict[str, float] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    """Why each other Markdown file, or folder, was left out."""
    others: set[str] = field(default_factory=set)
    """Everything else that is there, and is not hidden."""
    size: int = field(default=0, compare=False)
    """The bytes that were read."""
    known: Known = field(default_factory=dict, compare=False, repr=False)

    @property
    def index(self) -> str:
        """The index's path. A folder that came from a system without case may spell it `memory.md`."""
        if INDEX in self.files or INDEX in self.problems:
            return INDEX
        spelling = fold(INDEX)
        return min((name for name in (*self.files, *self.problems) if fold(name) == spelling), default=INDEX)


def read_folder(folder: Path, only: Collection[str] | None = None, known: Known | None = None) -> Snapshot:
    """A folder that does not exist yet is an empty one. With `only`, all but these paths is taken not to be there.

    A file that is as `known` has it is not opened. The snapshot's `known` is for the next reading.
    """
    snapshot = Snapshot(folder, known=dict(known or {}))
    ways = None if only is None else {path.rsplit("/", up)[0] for path in only for up in range(path.count("/") + 1)}
    try:
        _read_into(snapshot, "", ways)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise DreamwardError("memory.unreadable_folder", folder=folder, cause=error.strerror) from None
    for path in snapshot.known.keys() - snapshot.files.keys():
        del snapshot.known[path]
    return snapshot


def too_many(folder: Path | str) -> DreamwardError:
    return DreamwardError("files.unfit", file=folder, problem=say("files.too_many", limit=MOST_NAMES))


def memory_text(data: bytes) -> str:
    """A line is compared and cut up as a whole, so one giant line would slow down every run."""
    text = decoded(data)
    if len(text) > MOST_LINES and max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise UnfitError("many_lines", limit=MOST_LINES)
    is_suspect = len(text) > LONGEST_LINE and max(map(len, text.split("\n"))) > LONGEST_LINE
    for number, line in enumerate(re.split(r"\r\n?|\n", text) if is_suspect else (), 1):
        if len(line) > LONGEST_LINE:
            raise UnfitError("long_line", line=number, limit=LONGEST_LINE)
    return text


def _read_into(snapshot: Snapshot, prefix: str, only: set[str] | None) -> None:
    with place_of(snapshot.folder, prefix.split("/")[:-1]) as place:
        names = place.names()
        if len(names) + len(snapshot.files) + len(snapshot.problems) + len(snapshot.others) > MOST_NAMES:
            raise too_many(snapshot.folder)
        for name in sorted(names):
            if not name.startswith(".") and (only is None or prefix + name in only):
                try:
                    _read_entry(snapshot, place, name, prefix + name, only)
                except FileNotFoundError:
                    continue
                except UnfitError as error:
                    shown = os.fsencode(prefix + name).decode(errors="replace")
                    snapshot.problems[shown] = say("files.left_alone", path=shown, problem=error)
                except OSError as error:
                    snapshot.problems[prefix + name] = say(
                        "memory.unreadable", path=prefix + name, cause=error.strerror
                    )


def _read_entry(snapshot: Snapshot, place: Place, name: str, path: str, only: set[str] | None) -> None:
    if not is_spelt_in_utf8(name):
        raise UnfitError("name")
    status = place.status(name)
    if is_link(status):
        snapshot.problems[path] = say("memory.link", path=path)
    elif stat.S_ISDIR(status.st_mode):
        if path.count("/") >= DEEPEST:
            raise UnfitError("too_deep")
        snapshot.others.add(path)
        _read_into(snapshot, f"{path}/", only)
    elif not name.lower().endswith(".md"):
        snapshot.others.add(path)
        if name.lower().endswith(".md.txt"):
            raise UnfitError("notepad")
    elif not stat.S_ISREG(status.st_mode):
        raise UnfitError("special")
    elif status.st_nlink > 1:
        snapshot.problems[path] = say("memory.hard_link", path=path)
    elif status.st_size > MAX_READ:
        raise UnfitError("too_large", megabytes=MAX_READ >> 20)
    elif (text := _text(snapshot.known, place, name, path, status)) is not None:
        snapshot.size += status.st_size
        if snapshot.size > MOST_TEXT:
            problem = say("files.too_much", megabytes=MOST_TEXT >> 20)
            raise DreamwardError("files.unfit", file=snapshot.folder, problem=problem)
        snapshot.files[path], snapshot.modified[path] = text, status.st_mtime


def _text(known: Known, place: Place, name: str, path: str, status: os.stat_result) -> str | None:
    stamp = (status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)
    if (earlier := known.get(path)) and earlier[0] == stamp:
        return earlier[1]
    settled = is_settled(stamp)  # asked first, as the reading must come after the tick
    text = None if (data := place.read(name, status)) is None else memory_text(data)
    if settled and text is not None:
        known[path] = stamp, text
    return text
