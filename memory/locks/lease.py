"""A lock for long work, which passes to another process when its holder has been suspended.

It only spares double work. That nothing is committed twice, or over newer work, is the commit's own check.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

BEAT_SECONDS = 1.0
SILENT_SECONDS = 20.0


@contextmanager
def lease(file: Path, take_over: bool = True) -> Iterator[Callable[[], bool]]:
    """Yields a test of whether we hold it, which fails from the start if a running process does."""
    lock = FileLock(file, mode=0o600)
    if not (_acquire(lock, 0) or (take_over and _take_over(lock, file))):
        yield lambda: False
        return
    ours, is_over = _identity(file), threading.Event()

    def beat() -> None:
        while _identity(file) == ours:
            with suppress(OSError):
                os.utime(file)
            if is_over.wait(BEAT_SECONDS):
                return

    try:
        with suppress(RuntimeError):  # no thread can start while Python exits
            threading.Thread(target=beat, daemon=True).start()
        yield lambda: _identity(file) == ours
    finally:
        is_over.set()
        lock.release()


def _take_over(lock: FileLock, file: Path) -> bool:
    """The silent holder is left with its lock, on a file that has no name. Windows does not allow that."""
    with suppress(OSError):
        heard = file.stat().st_mtime
        if abs(time.time() - heard) > SILENT_SECONDS:
            if _acquire(lock, 3 * BEAT_SECONDS):  # it may only just have begun, or the whole machine slept
                return True
            if file.stat().st_mtime == heard:
                file.unlink()
                return _acquire(lock, 0)
    return False


def _acquire(lock: FileLock, seconds: float) -> bool:
    with suppress(Timeout):
        return bool(lock.acquire(timeout=seconds))
    return False


def _identity(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_ino
    return None
