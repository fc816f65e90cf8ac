"""An application's own model, lent to a helper that works in another thread.

Its HTTP client belongs to the application's event loop, so each request is made there, and nothing else is. While that
loop stands still, as it does between two calls of `run_sync`, a copy with its own client serves, if one can be made.

pydantic-ai has no public way to renew a provider's HTTP client without closing it afterwards, or to copy a provider.
So this file, and no other, uses private names of its. If they go, a model is no longer renewed or copied.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from copy import copy
from typing import Any, Self

from pydantic_ai import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentedModel
from pydantic_ai.models.test import TestModel
from pydantic_ai.models.wrapper import WrapperModel

from ...settings.errors import DreamwardError

LOOK_SECONDS = 0.1
PATIENCE_SECONDS = 60
"""For a loop that stands still. Then the run fails, and its turns are tried again."""


class Lent(WrapperModel):
    def __init__(self, model: Model, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(_untraced(model))
        self._loop = loop

    async def request(self, *arguments: Any, **named: Any) -> ModelResponse:
        async def ask_theirs() -> ModelResponse:
            if renew := getattr(self.wrapped, "_refresh_http_client", None):
                renew()  # the application may have closed its client, on leaving `async with agent`
            return await self.wrapped.request(*arguments, **named)

        can_be_copied = _can_be_copied(self.wrapped)
        if self._loop.is_running() or not can_be_copied:
            with suppress(_LoopStoppedError):
                return await self._on_their_loop(ask_theirs(), 2 * LOOK_SECONDS if can_be_copied else PATIENCE_SECONDS)
        if not can_be_copied:
            raise DreamwardError("library.no_loop")
        async with _copy_of(self.wrapped) as own:
            return await own.request(*arguments, **named)

    async def _on_their_loop(self, asking: Coroutine[Any, Any, ModelResponse], patience: float) -> ModelResponse:
        try:
            answer = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asking, self._loop))
        except RuntimeError:  # it is closed
            asking.close()
            raise _LoopStoppedError from None
        seen = time.monotonic()
        try:
            while not (await asyncio.wait([answer], timeout=LOOK_SECONDS))[0]:
                seen = time.monotonic() if self._loop.is_running() else seen
                if self._loop.is_closed() or time.monotonic() - seen > patience:
                    raise _LoopStoppedError
        finally:
            answer.cancel()
        if answer.cancelled():  # by `asyncio.run`, at its end
            raise _LoopStoppedError
        return answer.result()

    # The rest leaves the model's connections to the application.

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        return None

    def _refresh_http_client(self) -> None:
        return None

    def _run_scope(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()


class _LoopStoppedError(Exception):
    pass


def _untraced(model: Model) -> Model:
    if isinstance(model, InstrumentedModel):
        return _untraced(model.wrapped)
    if isinstance(model, WrapperModel) and (inner := _untraced(model.wrapped)) is not model.wrapped:
        model = copy(model)
        model.wrapped = inner
    if isinstance(model, FallbackModel):
        model = copy(model)
        model.models = list(map(_untraced, model.models))
    return model


def _can_be_copied(model: Model) -> bool:
    """It has no client, or that of OpenAI's or Anthropic's SDK over an HTTP client that pydantic-ai made itself."""
    if isinstance(model, FunctionModel | TestModel):
        return True
    provider: Any = vars(model).get("_provider")  # a wrapper's is that of the model inside
    makes_its_own = getattr(provider, "_http_client_factory", None) is not None
    return makes_its_own and "_client" in vars(provider) and hasattr(provider.client, "copy")


@asynccontextmanager
async def _copy_of(model: Any) -> AsyncIterator[Model]:
    if isinstance(model, FunctionModel | TestModel):
        yield model
        return
    own = copy(model)
    own._provider = copy(model.provider)
    async with model.provider._http_client_factory() as http_client:
        own._provider._client = model.provider.client.copy(http_client=http_client, max_retries=0)
        yield own
