"""The local queue: end users' turns go to disk, and threads of the application's process work them off."""

import atexit
import concurrent.futures.thread  # noqa: F401  (its exit hook must be older than ours, so that it runs later)
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import anyio
import anyio.to_thread

from ...agents.workspace import Workspace
from ...transcripts.turn import Turn
from . import operations
from .crew import Crew
from .homes import Homes
from .lenders import Lenders
from .waits import blocking, in_own_thread

if TYPE_CHECKING:
    from pydantic_ai.models import Model

EXIT_SECONDS = 20

_used: WeakSet[Crew] = WeakSet()
"""One that has work is kept alive by its threads."""


class LocalQueue:
    def __init__(self, homes: Homes, model: "Model | str | None" = None) -> None:
        """`model` is the helpers' own. Without one they take the agent's."""
        self._homes, self.place, self._lenders = homes, str(homes.root), Lenders(homes, model)
        self._crew = Crew(homes, self._lenders)

    async def submit(self, key: str, turns: Sequence[Turn], model: "Model | None" = None) -> None:
        """Keep redacted turns for extraction. The reply waits for this. `model` is that of the run, on this loop."""
        from ...agents.models.identity import identity  # this imports pydantic-ai, which takes a second

        lent, mark, is_new = self._lenders.borrow(model), "", False
        if model:
            mark = identity(model)
            is_new = self._lenders.meet(mark, model)
        if not _used:
            # `atexit` is too late for a request: by then asyncio can no longer look up a host's name.
            with suppress(RuntimeError):
                getattr(threading, "_register_atexit", atexit.register)(_finish_at_exit)
        _used.add(self._crew)
        with operations.known_errors():
            await anyio.to_thread.run_sync(self._crew.take, key, turns, lent, mark, is_new)

    async def call(self, key: str, operation: str, arguments: Mapping[str, Any]) -> Any:
        if operation in operations.SLOW:
            self._lenders.borrow()
            model = partial(self._lenders.of, key)
            return await in_own_thread(partial(self._homes.call, key, operation, arguments, model))
        self._crew.give_way()
        return await anyio.to_thread.run_sync(self._homes.call, key, operation, arguments)

    async def erase(self, key: str) -> None:
        await in_own_thread(partial(self._crew.erase, key))

    @contextmanager
    def open(self, key: str) -> Iterator[Workspace]:
        with self._homes.lock(key), self._homes.open(key) as workspace:
            yield workspace

    async def drain(self, seconds: float) -> bool:
        """It also takes up what an earlier process left, and tries once more what failed."""
        self._lenders.borrow()
        with operations.known_errors():
            return await in_own_thread(partial(self._crew.drain, seconds))


def _finish_at_exit() -> None:
    """What does not get done in time stays queued. The loop of `run_sync` runs meanwhile."""

    async def finish() -> None:
        with anyio.move_on_after(EXIT_SECONDS):
            while not all([crew.finish(0) for crew in _used]):  # noqa: C419  (each is told to hurry)
                await anyio.sleep(0.02)

    with suppress(Exception, KeyboardInterrupt):
        blocking(finish())
