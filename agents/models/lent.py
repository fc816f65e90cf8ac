"""An application's own model, lent to a helper that works in another thread.

Its HTTP client belongs to the application's event loop, so each request is made there, and nothing else is. While that
loop stands still, as it does between two calls of `run_sync`, a copy with its own client serves, if one can be made.
"""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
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
        async def ask(model: Model) -> ModelResponse:
            model._refresh_http_client()  # the application may have closed it, on leaving `async with agent`
            return await model.request(*arguments, **named)

        if self._loop.is_running() or not _can_be_copied(self.wrapped):
            with suppress(_LoopStoppedError):
                return await self._on_their_loop(ask(self.wrapped))
        if not _can_be_copied(self.wrapped):
            raise DreamwardError("library.no_loop")
        async with _copy_of(self.wrapped) as own:
            return await ask(own)

    async def _on_their_loop(self, asking: Coroutine[Any, Any, ModelResponse]) -> ModelResponse:
        try:
            answer = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asking, self._loop))
        except RuntimeError:  # it is closed
            asking.close()
            raise _LoopStoppedError from None
        patience, seen = LOOK_SECONDS * 2 if _can_be_copied(self.wrapped) else PATIENCE_SECONDS, time.monotonic()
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
    provider = getattr(model, "__dict__", {}).get("_provider")
    is_plain = getattr(provider, "_own_http_client", None) and hasattr(getattr(provider, "_client", None), "copy")
    return bool(is_plain) or isinstance(model, FunctionModel | TestModel)


def _copy_of(model: Any) -> Any:
    if isinstance(model, FunctionModel | TestModel):
        return nullcontext(model)
    own, provider = copy(model), copy(model._provider)
    provider._own_http_client = provider._http_client_factory()
    provider._client = provider._client.copy(http_client=provider._own_http_client, max_retries=0)
    provider._entered_count, provider._own_client_loop = 0, None
    vars(provider).pop("_enter_lock", None)
    own._provider = provider
    return own
