"""Between code that blocks and code that awaits."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

import anyio
import anyio.to_thread

T = TypeVar("T")

_kept = threading.local()


async def in_own_thread(work: Callable[[], T]) -> T:
    """For what may take minutes, and so must not take one of the application's threads."""
    return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))


def keep_loop() -> None:
    """A model's connections belong to the running loop, so this thread's later `blocking` calls must use it too."""
    _kept.loop = asyncio.get_running_loop()


def blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """After `Agent.run_sync` it runs on the same loop, for which a helper may be waiting."""
    if _is_in_a_loop():  # as in a notebook
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(copy_context().run, asyncio.run, coroutine).result()
    kept = getattr(_kept, "loop", None)
    loop = asyncio.new_event_loop() if kept is None or kept.is_closed() else kept
    try:
        return loop.run_until_complete(coroutine)
    finally:
        if loop is not getattr(_kept, "loop", None):
            loop.run_until_complete(asyncio.sleep(0))  # lets anyio end its threads
            loop.close()


def _is_in_a_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
