"""One timer, which is only ever moved earlier."""

import math
import threading
import time
from collections.abc import Callable

LONGEST_SLEEP = 3600
"""The machine may be suspended, or another process may bring work, so it rings at least so often while it is set."""


class Alarm:
    def __init__(self) -> None:
        self._lock, self._due = threading.Lock(), math.inf
        self._timer: threading.Timer | None = None

    def set(self, seconds: float, ring: Callable[[], None]) -> None:
        """It calls `ring` in a thread of its own, unless it is set to ring sooner."""
        due = time.monotonic() + seconds
        with self._lock:
            if due >= self._due:
                return
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, threading.Timer(min(seconds, LONGEST_SLEEP), self._ring, [ring])
            self._timer.daemon = True
            self._timer.start()

    def _ring(self, ring: Callable[[], None]) -> None:
        with self._lock:
            self._due = math.inf
        ring()
