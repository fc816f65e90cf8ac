"""What is under way for a user in this process: agents' runs, which must not undo an erasure, and open cages."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakSet

import anyio

from ..settings.errors import InputError

User = tuple[str, str]
"""The place of a backend, and a key in it."""

_under_way: WeakSet["Visit"] = WeakSet()
_lock = threading.Lock()
_cages: ContextVar[tuple["Stay", ...]] = ContextVar("cages", default=())


class Visit:
    """One run of an agent."""

    def __init__(self, user: User) -> None:
        self.user, self.is_erased, self.writers = user, False, 0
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


async def end_visits(user: User) -> None:
    with _lock:
        theirs = [visit for visit in _under_way if visit.user == user]
    for visit in theirs:
        visit.is_erased = True
    with anyio.move_on_after(60):  # a run's loop may have stopped for good
        while any(visit.writers for visit in theirs):
            await anyio.sleep(0.01)


class Stay:
    """A cage's block. The code that runs inside it knows of it, and other tasks do not."""

    def __init__(self, user: User) -> None:
        self.user, self.is_over = user, False
        _cages.set((*(stay for stay in _cages.get() if not stay.is_over), self))


def check_not_in_a_cage(user: User) -> None:
    """An end user has one helper at a time, so a second would wait for the cage that it is in."""
    _, key = user
    if key and any(stay.user == user and not stay.is_over for stay in _cages.get()):
        raise InputError("library.in_a_cage")
