"""The cage by itself, for an application's own unattended agent."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, NoReturn, Self, TypeVar

import anyio
from pydantic_ai import RunContext
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool

from ...agents.drivers.tool_loop import caged_tool
from ...agents.own_agent import caged
from ...api.memory import Memory
from ...api.messages import Messages, turns_of
from ...api.reach import open_cages
from ...api.results import Run
from ...jobs.users.operations import described, known_errors
from ...memory.run import Run as Record
from ...sandbox.tools import TOOLS, Toolbox
from ...settings.errors import DreamwardError, InputError

T = TypeVar("T")

_ALL_BUT_DELETE = tuple(tool for tool in TOOLS if tool != "memory_delete")


class Cage:
    """A `with` block, async or not, is one run. Give `toolset` to any agents in it.

    Their changes are staged, and reviewed and committed when the block ends. If it raises, nothing is written.
    """

    def __init__(
        self,
        memory: Memory,
        messages: "Messages | None" = None,
        *,
        name: str = "cage",
        tools: Sequence[str] = _ALL_BUT_DELETE,
        dry_run: bool = False,
    ) -> None:
        """With `messages`, each write must quote the person, and nothing can be deleted."""
        if not isinstance(memory, Memory):
            raise InputError("library.bad_argument", name="memory", expects="dreamward.Memory")
        if isinstance(tools, str) or not set(tools) <= TOOLS.keys():
            raise InputError("library.bad_argument", name="tools", expects=f"list[{' | '.join(TOOLS)}]")
        if not isinstance(name, str) or not name.strip():
            raise InputError("library.bad_argument", name="name", expects="str")
        self._memory, self._messages, self._name, self._dry_run = memory, messages, name, dry_run
        self._tools, self._stack, self._context = tuple(tools), ExitStack(), copy_context()
        self._thread: ThreadPoolExecutor | None = None
        self._held: list[object] = []
        self._record: Record | None = None
        self._open: tuple[Toolbox, str] | None = None
        self.toolset: AbstractToolset[Any] = _Tools(self)

    @property
    def run(self) -> Run:
        """What came of it, once the block has ended."""
        if self._record is None or self._open:
            raise InputError("library.cage_not_ended")
        return Run._of(described(self._record))

    async def for_run(self, ctx: object) -> NoReturn:
        """What pydantic-ai asks of a toolset, if it is given the cage in place of `toolset`."""
        raise InputError("library.cage_closed")

    def __enter__(self) -> Self:
        begun = self._begin()
        try:
            begun.result()
        except BaseException as error:
            self._end(error)
            raise
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._end(error).result()

    async def __aenter__(self) -> Self:
        begun = self._begin()
        try:
            await asyncio.wrap_future(begun)
        except BaseException as error:
            self._end(error)
            raise
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        with anyio.CancelScope(shield=True):
            await asyncio.shield(asyncio.wrap_future(self._end(error)))

    def _begin(self) -> Future[None]:
        if self._thread:
            raise InputError("library.cage_in_use")
        self._thread, self._record = ThreadPoolExecutor(1, "dreamward"), None
        self._context, self._held = copy_context(), [self._memory._reach]
        open_cages.set((*filter(None, open_cages.get()), self._held))
        return self._submit(lambda: self._stack.enter_context(self._running()))

    def _end(self, error: BaseException | None) -> Future[Any]:
        """The run is told only what kind of error it was, and the error goes on its way."""
        failure = DreamwardError("library.cage_failed", cause=type(error).__name__) if error else None
        ended = self._submit(lambda: self._stack.__exit__(DreamwardError if failure else None, failure, None))
        if self._thread:
            self._thread.shutdown(wait=False)
        self._thread = None
        self._held.clear()
        return ended

    def _submit(self, work: Callable[[], T]) -> Future[T]:
        """One thread does it all, in order: locks belong to a thread, and the application's loop must not wait."""
        if not self._thread:
            raise InputError("library.cage_closed")
        return self._thread.submit(self._context.run, work)

    @contextmanager
    def _running(self) -> Iterator[None]:
        turns = None if self._messages is None else turns_of(self._messages)
        with known_errors(), self._memory._reach.open() as workspace:
            self._record = Record(" ".join(self._name.split()))
            try:
                with caged(workspace, self._record, self._tools, turns, self._dry_run) as self._open:
                    yield
            finally:
                self._open = None


@dataclass
class _Tools(AbstractToolset[Any]):
    cage: Cage

    @property
    def id(self) -> str:
        return "dreamward-cage"

    async def get_instructions(self, ctx: RunContext[Any]) -> str:
        return self._open()[1]

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        return {name: caged_tool(self, name) for name in self._open()[0].offered}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> str:
        toolbox = self._open()[0]
        return await asyncio.wrap_future(self.cage._submit(lambda: anyio.run(toolbox.call, name, tool_args)))

    def _open(self) -> tuple[Toolbox, str]:
        if not self.cage._open:
            raise InputError("library.cage_closed")
        return self.cage._open
