"""The cage by itself, for an application's own unattended agent."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeVar

import anyio
from pydantic_ai import RunContext
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool

from ...agents.drivers.tool_loop import caged_tool
from ...agents.own_agent import caged
from ...api.arguments import wrong
from ...api.memory import Memory
from ...api.messages import Messages, turns_of
from ...api.results import Run, run_of
from ...api.visits import Stay, check_not_in_a_cage
from ...jobs.users.operations import described, known_errors
from ...memory.run import Run as Record
from ...sandbox.tools import TOOLS, Toolbox
from ...settings.errors import DreamwardError, InputError

T = TypeVar("T")

_ALL_BUT_DELETE = tuple(tool for tool in TOOLS if tool != "memory_delete")


class Cage:
    """A helper's tools for your own unattended agent. A `with` block, async or not, is one run.

        async with Cage(memory) as cage:
            await agent.run("Begin.", toolsets=[cage.toolset])
        print(cage.run.status)

    Changes are staged, and reviewed and committed when the block ends. If it raises, nothing is written.

    memory: One on this machine, not on a fleet.
    messages: As `Memory.extract` takes them. With them each write must quote the person, and nothing can be deleted.
        Without them a new statement is held for approval.
    name: The run's `helper` in the history.
    tools: The names of the tools to offer. By default they are all but "memory_delete".
    dry_run: The run is "proposed", and nothing is written.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        messages: "Messages | None" = None,
        name: str = "cage",
        tools: Sequence[str] | None = None,
        dry_run: bool = False,
    ) -> None:
        tools = _ALL_BUT_DELETE if tools is None else tools
        if not isinstance(memory, Memory):
            raise wrong("memory", "dreamward.Memory")
        if isinstance(tools, str) or not isinstance(tools, Collection) or not set(map(str, tools)) <= TOOLS.keys():
            raise wrong("tools", f"list[{' | '.join(TOOLS)}]")
        if not isinstance(name, str) or not name.strip():
            raise wrong("name", "str")
        self._memory, self._messages, self._name, self._dry_run = memory, messages, name, dry_run
        self._tools, self._toolset = tuple(tools), _Tools(self)
        self._stack, self._context = ExitStack(), copy_context()
        self._thread: ThreadPoolExecutor | None = None
        self._stay: Stay | None = None
        self._record: Record | None = None
        self._open: tuple[Toolbox, str] | None = None

    @property
    def toolset(self) -> AbstractToolset[Any]:
        """For `toolsets=` of any agents that run inside the block."""
        return self._toolset

    @property
    def run(self) -> Run:
        """What came of it, once the block has ended."""
        if self._record is None or self._open:
            raise InputError("library.cage_not_ended")
        return run_of(described(self._record))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name == "for_run":  # what pydantic-ai asks of a toolset, if it is given the cage in place of `toolset`
                return _refuse
            return object.__getattribute__(self, name)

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
        check_not_in_a_cage(self._memory._user)
        self._thread, self._record = ThreadPoolExecutor(1, "dreamward"), None
        self._context, self._stay = copy_context(), Stay(self._memory._user)
        return self._submit(lambda: self._stack.enter_context(self._running()))

    def _end(self, error: BaseException | None) -> Future[Any]:
        """The run is told only what kind of error it was, and the error goes on its way."""
        failure = DreamwardError("library.cage_failed", cause=type(error).__name__) if error else None
        ended = self._submit(lambda: self._stack.__exit__(DreamwardError if failure else None, failure, None))
        if self._thread:
            self._thread.shutdown(wait=False)
        self._thread = None
        if self._stay:
            self._stay.is_over = True
        return ended

    def _submit(self, work: Callable[[], T]) -> Future[T]:
        """One thread does it all, in order: locks belong to a thread, and the application's loop must not wait."""
        if not self._thread:
            raise InputError("library.cage_closed")
        return self._thread.submit(self._context.run, work)

    @contextmanager
    def _running(self) -> Iterator[None]:
        turns = None if self._messages is None else turns_of(self._messages)
        with known_errors(), self._memory._backend.open(self._memory.user_key) as workspace:
            self._record = Record(" ".join(self._name.split()))
            try:
                with caged(workspace, self._record, self._tools, turns, self._dry_run) as self._open:
                    yield
            finally:
                self._open = None


async def _refuse(ctx: object) -> None:
    raise InputError("library.cage_closed")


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
