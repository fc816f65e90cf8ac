"""One end user's memory tools, as a pydantic-ai toolset. A denial or a fault is the tool's result."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import anyio.to_thread
from pydantic_ai import RunContext, ToolDefinition
from pydantic_ai.exceptions import UserError
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

from ...agents.drivers.tool_loop import ANY_OBJECT
from ...api.memory import Memory
from ...api.visits import Visit
from ...jobs.users.agent_tools import TOOLS, spec_of
from ...jobs.users.operations import explained
from ...policies.secrets.filter import redact
from ...settings.messages import say

RETRIES = 10
"""For arguments that are no JSON object, which pydantic-ai answers by itself."""


@dataclass
class UsersTools(AbstractToolset[Any]):
    memory: Memory
    access: str
    conversation: str
    visit: Visit
    taken: set[str] = field(default_factory=set)
    """The names that another of the run's tools has."""

    @property
    def id(self) -> str:
        return "dreamward"

    @property
    def names(self) -> list[str]:
        if self.access == "none":
            return []
        wanted = (name for name, tool in TOOLS.items() if tool.is_read_only or self.access == "write")
        return [name for name in wanted if name not in self.taken]

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        return {name: self._tool(name) for name in self.names}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> str:
        try:
            arguments = await anyio.to_thread.run_sync(_redacted, tool_args)
            with self.visit.writing() as may:
                if not may:
                    return say("library.tool_failed")
                answer = await self.memory._call("tool", name=name, arguments=arguments, conversation=self.conversation)
            return str(answer)
        except Exception as error:
            logging.getLogger("dreamward").warning(say("library.without_tool", cause=explained(error)))
            return say("library.tool_failed")

    def _tool(self, name: str) -> ToolsetTool[Any]:
        spec = spec_of(name)
        definition = ToolDefinition(
            name=name, description=spec["description"], parameters_json_schema=spec["input_schema"], strict=False
        )
        return ToolsetTool(toolset=self, tool_def=definition, max_retries=RETRIES, args_validator=ANY_OBJECT)


@dataclass
class GivingWay(WrapperToolset[Any]):
    """Round all of a run's tools, where a clash of names shows. Ours stay inside, under the application's filters."""

    ours: UsersTools
    tell: Callable[[str], None]

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        try:
            return await super().get_tools(ctx)
        except UserError:
            return await self._without_clashes(ctx)

    async def _without_clashes(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        """Prefixes and filters lie between our names and the others. So ours all go, and come back one by one."""
        names = self.ours.names
        self.ours.taken.update(names)
        try:
            tools = await super().get_tools(ctx)
        except UserError:  # it is none of ours
            self.ours.taken.difference_update(names)
            raise
        for name in names:
            self.ours.taken.remove(name)
            try:
                tools = await super().get_tools(ctx)
            except UserError:
                self.ours.taken.add(name)
                self.tell(name)
        return tools


def _redacted(arguments: dict[str, Any]) -> dict[str, Any]:
    """They may cross to another machine. A write that held a secret is denied there for its marker."""
    plain = {name: value for name, value in arguments.items() if isinstance(value, str | int | float)}
    return {name: redact(value) if isinstance(value, str) else value for name, value in plain.items()}
