"""The fleet as an application holds it."""

import asyncio
import atexit
import logging
import threading
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..users.inbox import as_json
from .layout import require_extra

if TYPE_CHECKING:
    from pydantic_ai.models import Model

T = TypeVar("T")
CLOSING_SECONDS = 5


class Fleet:
    """Memories that live with the workers of the Temporal server at `address`, which is HOST:PORT.

    Give it to `Memories` in place of a folder. The namespace, TLS and API key come from Temporal's own variables,
    such as TEMPORAL_NAMESPACE, or its profile. It needs the extra `temporal`.

    It connects on first use, from a thread of its own, so it serves any event loop and can be made before a fork.
    """

    def __init__(self, address: str) -> None:
        require_extra()
        if not isinstance(address, str):
            raise InputError("fleet.bad_address")
        self._backend = Remote(address)

    def close(self) -> None:
        """Give the turns that wait a few seconds to reach the server, and stop. The process's exit does this too."""
        self._backend.close()


class Remote:
    """Carries calls from any event loop to the one on which the link lives."""

    def __init__(self, address: str) -> None:
        from .link import Link

        self.place, self._link = address, Link(address)
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None
        self._lock, self._is_closed = threading.Lock(), False
        self._has_warned = False

    async def submit(self, key: str, turns: Sequence[Turn], model: "Model | None" = None) -> None:
        """Returns at once. Of the model, only its label goes to the worker."""
        from .workflows import TURN_BYTES, Parcel

        loop, outbox = self._loop(), self._link.outbox
        label = await asyncio.to_thread(self._label, model) if model else None
        if fitting := outbox.reserve(list(map(as_json, turns))):
            loop.call_soon_threadsafe(outbox.add, Parcel(key, fitting, label))
        if len(fitting) < len(turns):
            raise InputError("fleet.too_large", megabytes=TURN_BYTES // 10**6)

    async def call(self, key: str, operation: str, arguments: Mapping[str, Any]) -> Any:
        return await asyncio.wrap_future(self._start(self._link.call(key, operation, arguments)))

    async def erase(self, key: str) -> None:
        await asyncio.wrap_future(self._start(self._link.erase(key)))

    def open(self, key: str) -> NoReturn:
        raise InputError("library.not_here")

    async def drain(self, seconds: float) -> bool:
        """Returns whether the server has every turn that was submitted here."""
        return await asyncio.wrap_future(self._start(self._link.drain(seconds)))

    def close(self) -> None:
        with self._lock:
            running, self._running, self._is_closed = self._running, None, True
        if running:
            loop, thread = running
            atexit.unregister(self.close)
            asyncio.run_coroutine_threadsafe(self._finish(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    def _label(self, model: "Model") -> str:
        from .naming import label_of

        label, is_reachable = label_of(model)
        if not is_reachable and not self._has_warned:
            self._has_warned = True
            logging.getLogger("dreamward.fleet").warning(say("fleet.own_model", kind=type(model).__name__))
        return label

    async def _finish(self) -> None:
        if not await self._link.outbox.flush(CLOSING_SECONDS):
            logging.getLogger("dreamward.fleet").error(say("fleet.lost", count=self._link.outbox.count()))
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop())
        except DreamwardError:
            work.close()
            raise

    def _loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._is_closed:
                raise InputError("fleet.closed")
            if not self._running:
                loop = asyncio.new_event_loop()
                self._running = loop, threading.Thread(target=loop.run_forever, name="dreamward-fleet", daemon=True)
                self._running[1].start()
                atexit.register(self.close)
            return self._running[0]
