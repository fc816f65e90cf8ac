"""One dream at a time on a folder, ours or Claude Code's.

Claude Code keeps the dreaming process's id in `.consolidate-lock`, and reads the file's age as the time of its last
dream. So we hold that file while we dream, and then leave it exactly as we found it.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout

from ..settings.messages import say
from .place import Place, place_of
from .store import Memory

NAME = ".consolidate-lock"
STALE_SECONDS = 3600


@contextmanager
def dream_lock(memory: Memory, take: bool) -> Iterator[str]:
    """Yields why another dream is in the way, or nothing. A dry run only looks."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(memory.state / "dream.lock", timeout=0, mode=0o600))
        except Timeout:
            yield say("dream.busy")
            return
        busy = ""
        with suppress(OSError):  # no folder yet, or one that cannot be written, which the commit reports
            place = stack.enter_context(place_of(memory.folder))
            old = place.read(NAME)
            if old is not None and _is_live(old, place.status(NAME).st_mtime):
                busy = say("dream.locked", process=int(old))
            elif take and not stack.enter_context(_held(place, old is not None)):
                busy = say("dream.busy")
        yield busy


@contextmanager
def _held(place: Place, exists: bool) -> Iterator[bool]:
    ours, aside = str(os.getpid()).encode(), f"{NAME}.dreamward"
    place.remove(aside)
    place.create(aside, ours)
    try:
        (place.exchange if exists else place.move)(aside, NAME)
    except FileExistsError:
        place.remove(aside)
        yield False
        return
    try:
        yield True
    finally:
        with suppress(OSError):
            if place.read(NAME) == ours and exists:
                place.exchange(aside, NAME)
            elif place.read(NAME) == ours:
                place.remove(NAME)
            place.remove(aside)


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
    return int(content) != 0
