"""How long work says where it is. Nothing comes of it unless a door listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]
"""Told the name of an entry of catalogue/progress.toml, how much is done, and of how much. A total of 0 is unknown."""

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(step: str, done: int = 0, total: int = 0) -> None:
    if listener := _listener.get():
        listener(step, done, total)


def counted(step: str, items: Sequence[Item]) -> Iterator[Item]:
    """A single item is no progress, and leaves standing what the caller has reported."""
    for done, item in enumerate(items):
        if len(items) > 1:
            report(step, done, len(items))
        yield item
