"""The pydantic-ai capability: memory before each reply, tools during it, and a helper after it."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal

import anyio.to_thread
from pydantic_ai import AgentRunResult, ModelMessage, ModelRequest, RunContext, UserPromptPart
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.toolsets import AbstractToolset

from ...api.arguments import wrong
from ...api.memories import Memories
from ...api.memory import Memory
from ...api.messages import Said, as_turns, conversation_of, said_in, text_of
from ...api.visits import Visit
from ...jobs.users.operations import explained
from ...policies.secrets.filter import redact
from ...settings.errors import InputError
from ...settings.messages import say
from .remember_tools import GivingWay, UsersTools

if TYPE_CHECKING:  # the standard library's has no default before Python 3.13
    from typing_extensions import TypeVar

    Deps = TypeVar("Deps", contravariant=True, default=Any)
else:
    from typing import TypeVar

    Deps = TypeVar("Deps", contravariant=True)

QUERY_CHARACTERS = 4000
"""Recall goes by so much of each end of a long prompt."""

_in_a_run: ContextVar[bool] = ContextVar("in_a_run", default=False)


class _Marking(AbstractCapability[Deps]):
    """Marks the application's code that a run calls: tools, output functions, validators and history processors."""

    async def wrap_tool_execute(self, ctx: RunContext[Any], *, args: Any, handler: Any, **_: Any) -> Any:
        return await _marked(handler, args)

    async def wrap_output_process(self, ctx: RunContext[Any], *, output: Any, handler: Any, **_: Any) -> Any:
        return await _marked(handler, output)

    async def wrap_model_request(self, ctx: RunContext[Any], *, request_context: Any, handler: Any) -> Any:
        return await _marked(handler, request_context)


class Remember(_Marking[Deps]):
    """A pydantic-ai capability: recall before each reply, memory tools during it, and a helper after it.

        Agent(model, deps_type=Session, capabilities=[Remember(memories, user=lambda ctx: ctx.deps.user)])

    user: An id, or a function of the run's context, async or not, that gives one. If it gives None or raises, the run
        has no memory. By default the run's `user_id=` counts, and all runs that have none share the user "".
    tools: "write" lets the agent list, read, search, write, edit and delete, "read" the first three, "none" nothing.

    A fault never fails the run: it is a warning of the logger "dreamward". The methods are pydantic-ai's to call.
    """

    def __init__(
        self,
        memories: Memories,
        *,
        user: str | Callable[[RunContext[Deps]], Awaitable[str | None] | str | None] | None = None,
        tools: Literal["write", "read", "none"] = "write",
    ) -> None:
        if not isinstance(memories, Memories):
            raise wrong("memories", "dreamward.Memories")
        if not (user is None or isinstance(user, str) or callable(user)):
            raise InputError("library.bad_user", kind=type(user).__name__)
        if tools not in ("write", "read", "none"):
            raise wrong("tools", "write | read | none")
        super().__init__()
        self._memories, self._user, self._tools = memories, user, tools
        self._warned: set[str] = set()
        redact("The first call loads the_rules_of_the_secret_filter, which no reply should wait for.")

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def for_run(self, ctx: RunContext[Deps]) -> AbstractCapability[Deps]:
        with _never_failing("library.without_user"):
            if (user := await self._user_of(ctx)) is not None:
                return _Remembering(self, self._memories.of(user), ctx)
        return self

    async def _user_of(self, ctx: RunContext[Deps]) -> str | None:
        if callable(self._user):
            user = self._user(ctx)
            return await user if inspect.isawaitable(user) else user
        if self._user is not None:
            return self._user
        if ctx.user_id is not None:
            return ctx.user_id
        if ctx.deps is not None:  # the likely place of a user whom nobody told us of
            self._warn_once("library.shared_user")
        return ""

    def _warn_once(self, message: str, **values: object) -> None:
        if message not in self._warned:
            self._warned.add(message)
            logging.getLogger("dreamward").warning(say(message, **values))


class _Remembering(_Marking[Any]):
    """One run's."""

    def __init__(self, source: Remember[Any], memory: Memory, ctx: RunContext[Any]) -> None:
        super().__init__()
        self._source, self._memory, self._context = source, memory, ""
        self._visit = Visit(memory._user)
        self._before: list[Said] = []
        self._streamed: list[Said] | None = None
        """The prompt, once a reply to it is being streamed."""
        self._conversation = ctx.conversation_id or ""
        self._is_delegated = _in_a_run.get()
        """Then a model wrote the prompt, and it must not pass for the person's words."""
        self._tools = UsersTools(memory, source._tools, conversation_of(self._conversation), self._visit)

    def get_toolset(self) -> AbstractToolset[Any]:
        return self._tools

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return GivingWay(toolset, self._tools, lambda name: self._source._warn_once("library.tool_taken", name=name))

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> Any:
        try:
            return await handler()
        except asyncio.CancelledError:  # which is also how a run ends when its stream is left early
            if self._streamed is not None:
                with anyio.CancelScope(shield=True), _never_failing("library.without_queue"):
                    await self._hear(ctx, self._streamed, [])
            raise

    async def before_run(self, ctx: RunContext[Any]) -> None:
        with _never_failing("library.without_recall"):
            self._before = _before(ctx.messages)
            prompt = text_of(ctx.prompt) if ctx.prompt is not None else _last_typed(ctx.messages)
            query = await anyio.to_thread.run_sync(_query, prompt)
            self._context = await self._memory._call("context", prompt=query)

    async def wrap_model_request(self, ctx: RunContext[Any], *, request_context: Any, handler: Any) -> Any:
        if request_context.streaming and self._streamed is None:
            self._streamed = [said for last in request_context.messages[-1:] for said in said_in(last, ctx.prompt)]
        return await super().wrap_model_request(ctx, request_context=request_context, handler=handler)

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Memory goes with the request alone, and with no more authority than the person whose words it holds.

        This hook comes after every history processor, whose result is kept.
        """
        if not self._context or self._visit.is_erased:
            return request_context
        return replace(request_context, messages=_with(self._context, request_context.messages))

    async def after_run(self, ctx: RunContext[Any], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        with _never_failing("library.without_queue"):
            new = result.new_messages()
            asked = [said for message in takewhile(_is_request, new) for said in said_in(message, ctx.prompt)]
            answered = [said for message in new if not _is_request(message) for said in said_in(message)]
            await self._hear(ctx, asked, answered)
        return result

    async def _hear(self, ctx: RunContext[Any], asked: list[Said], answered: list[Said]) -> None:
        if self._is_delegated:
            return
        prompt = [] if ctx.prompt is None else asked[-1:]  # without one, it came as the end of the history
        everything = [*self._before, *prompt, *answered]
        turns = await anyio.to_thread.run_sync(as_turns, everything, self._conversation)
        with self._visit.writing() as may:
            if may and turns:
                model = ctx.model if isinstance(ctx.model, Model) else None
                await self._source._memories._backend.submit(self._memory.user_key, turns, model)


async def _marked(handler: Callable[[Any], Awaitable[Any]], given: object) -> Any:
    token = _in_a_run.set(True)
    try:
        return await handler(given)
    finally:
        _in_a_run.reset(token)


@contextmanager
def _never_failing(message: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        is_theirs = message == "library.without_user" and not isinstance(error, InputError)
        cause = type(error).__name__ if is_theirs else explained(error)
        logging.getLogger("dreamward").warning(say(message, cause=cause))


def _is_request(message: ModelMessage) -> bool:
    return isinstance(message, ModelRequest)


def _before(history: list[ModelMessage]) -> list[Said]:
    """The last reply, and what was typed since: a chat page sends its prompt as the end of the history."""
    unanswered = reversed(list(takewhile(_is_request, reversed(history))))
    return [*_last_reply(history), *(said for message in unanswered for said in said_in(message))]


def _last_reply(history: list[ModelMessage]) -> list[Said]:
    for message in reversed(history):
        if replies := [said for said in said_in(message) if said.kind == "assistant"]:
            return replies[-1:]
    return []


def _last_typed(history: list[ModelMessage]) -> str:
    return next((said.text for message in reversed(history) for said in said_in(message) if said.kind == "user"), "")


def _query(prompt: str) -> str:
    safe = redact(prompt.encode(errors="replace").decode())
    return safe if len(safe) <= 2 * QUERY_CHARACTERS else f"{safe[:QUERY_CHARACTERS]}\n{safe[-QUERY_CHARACTERS:]}"


def _with(context: str, messages: list[ModelMessage]) -> list[ModelMessage]:
    """Just before the latest prompt, so that a provider's cache of all earlier turns holds."""
    # The latest that was typed comes first, then the latest that a tool added, then the very end.
    prompts = [
        (any(said_in(message)), at, place)
        for at, message in enumerate(messages)
        for place, part in enumerate(message.parts)
        if isinstance(part, UserPromptPart)
    ]
    _, at, place = max(prompts, default=(False, len(messages) - 1, len(messages[-1].parts)))
    changed: Any = copy(messages[at])
    changed.parts = [*changed.parts[:place], UserPromptPart(context), *changed.parts[place:]]
    return [*messages[:at], changed, *messages[at + 1 :]]
