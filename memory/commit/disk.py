"""Putting changes on the disk, all or none, while other programs edit the same files without any lock.

Checking a file and then replacing it would lose an edit made in between. So a file is exchanged with its new version,
and the displaced one is kept under a spare name and checked afterwards. The spare names follow from the run, which
lets `revert` clean up after a crash in the same way as after a conflict.
"""

import secrets
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...policies.writes import kind_of
from ..format.lines import LineConflictError, replay
from ..run import Change
from .place import LinkError, Place, place_of
from .writers import is_left_alone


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
            if not is_left_alone(place, spare) or _read(place, spare) != _bytes(change.before):
                raise ConflictError(change.path)


def revert(folder: Path, run: str, changes: Sequence[Change]) -> list[str]:
    """Take back as much of `apply` as happened, and keep whatever others have written since.

    Returns the files that it made for versions which could not be merged.
    """
    aside = []
    for change, spare in reversed(_in_order(run, changes)):
        *parts, name = change.path.split("/")
        with suppress(FileNotFoundError, NotADirectoryError, LinkError), place_of(folder, parts) as place:
            if _take_back(place, name, spare, change):
                aside += ["/".join([*parts, kept]) for kept in _keep(place, name, spare, change.after)]
            place.flush()
    clean_up(folder, run, changes)
    return aside


def clean_up(folder: Path, run: str, changes: Sequence[Change]) -> None:
    """Remove the spare files, and the subfolders that the run left empty."""
    for change, spare in _in_order(run, changes):
        parts = change.path.split("/")[:-1]
        with suppress(OSError):
            with place_of(folder, parts) as place:
                for name in (spare, f"{spare}.copy", f"{spare}.back", f"{spare}.back.copy"):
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


def _take_back(place: Place, name: str, spare: str, change: Change) -> bool:
    """Returns whether the spare then holds text that must not go with it."""
    before, after = _bytes(change.before), _bytes(change.after)
    _clear_leftovers(place, spare)
    displaced, now = _read(place, spare), _read(place, name)
    is_ours = after is not None and now == after
    if is_ours and (displaced is not None or before is None):
        if displaced is None:
            place.move(name, spare)
        else:
            place.exchange(spare, name)
        return not is_left_alone(place, spare) or _read(place, spare) != after
    if displaced is None or displaced == now:
        return False
    if displaced == before:
        return now is not None or after is None  # or else somebody has deleted the file since
    # Our own text, whole or in part, never went in. An editor that empties a file first looks the same for a moment.
    return not (after is not None and is_left_alone(place, spare) and after.startswith(_read(place, spare) or b""))


def _clear_leftovers(place: Place, spare: str) -> None:
    """Of an earlier revert, or of an exchange in several steps, that was cut off."""
    for leftover in (f"{spare}.back.copy", f"{spare}.back"):
        if _read(place, leftover) is not None:
            place.remove(leftover)
    copy = f"{spare}.copy"
    if _read(place, copy) is None:
        return
    if _read(place, spare) is None:
        place.move(copy, spare)
    else:
        place.remove(copy)


def _keep(place: Place, name: str, spare: str, ours: str | None) -> list[str]:
    """The spare and the file each differ from our text in a way of their own, and neither is ours to drop."""
    with suppress(FileExistsError):
        place.move(spare, name)
        return []
    back = f"{spare}.back"
    if ours is not None and is_left_alone(place, spare) and is_left_alone(place, name):
        with suppress(LineConflictError, UnicodeError, FileExistsError, FileNotFoundError, LinkError):
            now = place.read(name) or b""
            merged = replay(ours, (place.read(spare) or b"").decode(), now.decode())
            _swap(place, name, back, now, merged.encode())
            if is_left_alone(place, back) and _read(place, back) == now:
                return []
    versions = (one for one in (spare, back) if _read(place, one) is not None)
    names = {one: f"{name[:-3][:50]}.conflict-{secrets.token_hex(4)}.md" for one in versions}
    for one, kept in names.items():
        place.move(one, kept)
    return list(names.values())


def _read(place: Place, name: str) -> bytes | None:
    try:
        return place.read(name)
    except LinkError:
        return b"\0 no plain file"


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode()
