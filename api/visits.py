"""The agents' runs that are under way in this process, so that one which began before an erasure cannot undo it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

import anyio

from ..jobs.users.backend import Backend

_under_way: WeakSet["Visit"] = WeakSet()
_lock = threading.Lock()


class Visit:
    def __init__(self, backend: Backend, key: str) -> None:
        self.user, self.is_erased, self.writers = (backend.place, key), False, 0
        with _lock:
            _under_way.add(self)

    @contextmanager
    def writing(self) -> Iterator[bool]:
        """Yields whether it still may. An erasure waits for the block."""
        self.writers += 1
        try:
            yield not self.is_erased
        finally:
            self.writers -= 1


async def end_visits(backend: Backend, key: str) -> None:
    with _lock:
        theirs = [visit for visit in _under_way if visit.user == (backend.place, key)]
    for visit in theirs:
        visit.is_erased = True
    with anyio.move_on_after(60):  # a run's loop may have stopped for good
        while any(visit.writers for visit in theirs):
            await anyio.sleep(0.01)
