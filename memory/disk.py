"""Putting changes on the disk, all or none, while other programs edit the same files without any lock.

Checking a file and then replacing it would lose an edit made in between. So a file is exchanged with its new version,
and the displaced one is kept under a spare name and checked afterwards. The spare names follow from the run, which
lets `revert` clean up after a crash in the same way as after a conflict.
"""

import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..policies.writes import kind_of
from .lines import LineConflictError, replay
from .place import LinkError, Place, place_of
from .run import Change


class ConflictError(Exception):
    def __init__(self, path: str) -> None:
        self.path = path


def apply(folder: Path, run: str, changes: Sequence[Change]) -> None:
    """Raises ConflictError or OSError, after which the caller must `revert`. Otherwise it must `clean_up`."""
    for change, spare in _in_order(run, changes):
        *parts, name = change.path.split("/")
        try:
            with place_of(folder, parts, create=change.before is None) as place:
                _swap(place, name, spare, _bytes(change.before), _bytes(change.after))
        except (FileExistsError, LinkError) as error:
            raise ConflictError(change.path) from error
        except FileNotFoundError as error:
            raise (error if change.before is None else ConflictError(change.path)) from None
    # An editor that had a file open writes to the displaced one.
    for change, spare in _in_order(run, changes):
        with place_of(folder, change.path.split("/")[:-1]) as place:
            if _read(place, spare) != _bytes(change.before):
                raise ConflictError(change.path)


def revert(folder: Path, run: str, changes: Sequence[Change]) -> None:
    """Take back as much of `apply` as happened, and keep whatever others have written since."""
    for change, spare in reversed(_in_order(run, changes)):
        *parts, name = change.path.split("/")
        with suppress(FileNotFoundError, NotADirectoryError, LinkError), place_of(folder, parts) as place:
            _take_back(place, name, spare, change)
    clean_up(folder, run, changes)


def clean_up(folder: Path, run: str, changes: Sequence[Change]) -> None:
    """Remove the spare files, and the subfolders that the run left empty."""
    for change, spare in _in_order(run, changes):
        parts = change.path.split("/")[:-1]
        with suppress(OSError):
            with place_of(folder, parts) as place:
                for name in (spare, f"{spare}.copy", f"{spare}.back"):
                    place.remove(name)
            while parts:
                with place_of(folder, parts[:-1]) as place:
                    place.remove_folder(parts.pop())


def _in_order(run: str, changes: Sequence[Change]) -> list[tuple[Change, str]]:
    """New text first, the indexes next, deletions last: no reader meets a link to nothing, or misses a statement."""
    ordered = sorted(changes, key=lambda c: (c.after is None, kind_of(c.path) == "index", c.before is not None, c.path))
    return [(change, f".dreamward-{run}-{number}") for number, change in enumerate(ordered)]


def _swap(place: Place, name: str, spare: str, expected: bytes | None, new: bytes | None) -> None:
    if place.read(name) != expected:
        raise FileExistsError(name)
    if new is None:
        place.move(name, spare)
    elif expected is None:
        place.create(spare, new)
        place.move(spare, name)
    else:
        place.create(spare, new, stat.S_IMODE(place.status(name).st_mode))
        place.exchange(spare, name)
    place.flush()
    if place.read(spare) != expected:
        raise FileExistsError(name)


def _take_back(place: Place, name: str, spare: str, change: Change) -> None:
    before, after = _bytes(change.before), _bytes(change.after)
    if spare in place.names():  # then an exchange in several steps had not begun to replace anything
        place.remove(f"{spare}.copy")
    displaced, now = _read(place, spare), _read(place, name)
    if displaced is None:
        displaced = _read(place, spare := f"{spare}.copy")
    ours = after is not None and displaced is not None and after.startswith(displaced)
    if ours and (now == before or displaced != before):
        return  # the spare is our own text, whole or in part, and it never went in
    if displaced is None:
        if before is None and now == after:
            place.move(name, spare)
            _keep_if_edited(place, name, spare, after)
    elif now is None and after is None:
        place.move(spare, name)
    elif now == after:
        place.exchange(spare, name)
        _keep_if_edited(place, name, spare, after)
    else:
        if kind_of(change.path) == "index" and now is not None:
            with suppress(LineConflictError, UnicodeError, FileExistsError):
                restored = replay(change.after or "", change.before or "", now.decode())
                _swap(place, name, f"{spare}.back", now, restored.encode())
        _keep_if_edited(place, name, spare, before)


def _keep_if_edited(place: Place, name: str, spare: str, known: bytes | None) -> None:
    """Two others wrote, each to one version of the file. Neither is ours to drop."""
    if _read(place, spare) not in (known, None):
        try:
            place.move(spare, name)
        except FileExistsError:
            place.move(spare, f"{name[:-3][:60]}.conflict{spare.removeprefix('.dreamward')}.md")


def _read(place: Place, name: str) -> bytes | None:
    try:
        return place.read(name)
    except LinkError:
        return b"\0 no plain file"


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode()
