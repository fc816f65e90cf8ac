"""A commit's changes, noted in the memory folder itself while it is under way.

The ledger says the same, and decides. The note is for a crash after which the ledger is damaged or gone.
"""

import json
import os
import re
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from ...policies.verdict import Denied
from ...policies.writes import memory_path
from ..run import Change, Run
from .place import place_of

_UNREADABLE = (OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError, Denied)
"""A note may be cut off, or be anybody's file."""


class Intent:
    def __init__(self, folder: Path, owner: str) -> None:
        """`owner` tells apart the installations that share a folder, for they share no lock."""
        self._folder, self._begun, self._landed = folder, f".dreamward-{owner}.begun", f".dreamward-{owner}.landed"

    def begin(self, run: Run) -> None:
        with place_of(self._folder, create=True) as place:
            rows = list(map(astuple, run.changes))
            note = [self._folder.stat().st_ino, run.id, run.helper, rows, str(self._folder)]
            place.create(self._begun, json.dumps(note, ensure_ascii=False).encode(errors="replace"), 0o600)

    def adopt(self) -> None:
        """A folder that was renamed after a crash has a new ledger, and the note is still under its old name."""
        with suppress(OSError), place_of(self._folder) as place:
            for name in place.names():
                if found := re.fullmatch(r"\.dreamward-\w+\.(begun|landed)", name):
                    with suppress(*_UNREADABLE):
                        if not os.path.lexists(json.loads(place.read(name) or b"")[4]):
                            place.move(name, self._begun if found[1] == "begun" else self._landed)

    def land(self) -> None:
        with suppress(FileNotFoundError, FileExistsError), place_of(self._folder) as place:
            place.move(self._begun, self._landed)

    def end(self) -> None:
        if self.exists():
            with place_of(self._folder) as place:
                place.remove(self._begun)
                place.remove(self._landed)

    def exists(self) -> bool:
        return any(os.path.lexists(self._folder / name) for name in (self._begun, self._landed))

    def left(self) -> Run | None:
        """A note that was cut off stands for nothing, and neither does one that was copied here."""
        with suppress(*_UNREADABLE), place_of(self._folder) as place:
            landed = place.read(self._landed)
            inode, name, helper, rows, _ = json.loads(landed or place.read(self._begun) or b"")
            changes = [Change(path, _text(before), _text(after)) for path, before, after in rows]
            # Each name is judged apart from the disk, where an exchange that was cut off may have left a hard link.
            are_memories = all(memory_path(self._folder / self._begun / "-", c.path) == c.path for c in changes)
            if inode == self._folder.stat().st_ino and are_memories and re.fullmatch("[0-9a-f]{8}", name):
                return Run(str(helper), name, "committed" if landed else "failed", changes=changes)
        return None


def _text(value: str | None) -> str | None:
    """Raises for whatever could not have been a file's text."""
    return None if value is None else value.encode().decode()
