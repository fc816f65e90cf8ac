"""Claude Code's lock on dreaming.

Claude Code keeps the dreaming process's id in `.consolidate-lock`, and reads the file's age as the time of its last
dream. So we hold that file while we dream, and then leave it exactly as we found it, even after a kill.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..commit.place import place_of
from .lease import lease

NAME = ".consolidate-lock"
ASIDE = f"{NAME}.dreamward"
STALE_SECONDS = 3600


class ConsolidateLock:
    def __init__(self, folder: Path, state: Path) -> None:
        self._folder, self._state = folder, state
        self._receipt = state / "dream.taken"
        """What we wrote into the lock, kept until we have given it back."""

    @contextmanager
    def among_ours(self, take_over: bool = True) -> Iterator[bool]:
        """Yields whether no other dream of ours is running. If so, the file is given back before and after."""
        with lease(self._state / "dream.lock", take_over) as is_ours:
            try:
                if is_ours():
                    self._give_back()
                yield is_ours()
            finally:
                if is_ours():
                    self._give_back()

    def recover(self) -> None:
        if self._receipt.exists():
            with suppress(OSError), self.among_ours(take_over=False):
                pass

    def holder(self) -> int:
        """The live process that holds it, or 0."""
        with place_of(self._folder) as place:
            content = place.read(NAME, most=64)
            return int(content) if content and _is_live(content, place.status(NAME).st_mtime) else 0

    def take(self) -> bool:
        ours = str(os.getpid()).encode()
        self._receipt.touch(mode=0o600)
        self._receipt.write_bytes(ours)
        with place_of(self._folder) as place:
            place.remove(ASIDE)
            place.create(ASIDE, ours)
            try:
                (place.move if place.read(NAME, most=1) is None else place.exchange)(ASIDE, NAME)
            except FileExistsError:
                return False
        return True

    def _give_back(self) -> None:
        with suppress(OSError):
            ours = self._receipt.read_bytes()
            with suppress(FileNotFoundError), place_of(self._folder) as place:
                if ours and place.read(NAME, most=64) == ours:
                    if place.read(ASIDE, most=1) is None:
                        place.remove(NAME)
                    else:
                        place.exchange(ASIDE, NAME)
                place.remove(ASIDE)
            self._receipt.unlink()


def _is_live(content: bytes, modified: float) -> bool:
    if not content.strip().isdigit() or len(content) > 12 or time.time() - modified > STALE_SECONDS:
        return False
    if sys.platform == "win32":  # where signal 0 would be a Ctrl-C
        return True
    try:
        os.kill(int(content), 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
    return True
