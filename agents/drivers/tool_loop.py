"""The tools driver: pydantic-ai's tool loop over a toolbox."""

from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai import Agent, ModelRequest, RunContext, ToolDefinition, ToolReturnPart
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool

from ...sandbox.tools import TOOLS, Toolbox, schema_of

ANY_OBJECT: Any = TypeAdapter(dict[str, Any]).validator
_NO_LIMIT = 10**6
"""For retries. A denial is no error, and the batch's own limits end a model that never learns."""


def tool_agent(model: Model, instructions: str, toolbox: Toolbox) -> Agent[None, Any]:
    return Agent(
        model,
        instructions=instructions,
        output_type=[str, None],
        toolsets=[CagedTools(toolbox)],
        capabilities=[_Denials(toolbox)],
        retries=_NO_LIMIT,
        deps_type=type(None),
    )


@dataclass
class CagedTools(AbstractToolset[None]):
    toolbox: Toolbox

    @property
    def id(self) -> str:
        return "dreamward"

    async def get_tools(self, ctx: RunContext[None]) -> dict[str, ToolsetTool[None]]:
        return {name: caged_tool(self, name) for name in self.toolbox.offered}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[None], tool: ToolsetTool[None]
    ) -> str:
        return await self.toolbox.call(name, tool_args)


def caged_tool(toolset: AbstractToolset[Any], name: str) -> ToolsetTool[Any]:
    """Calls run one after another, as a later one may build on what an earlier one staged."""
    definition = ToolDefinition(
        name=name,
        description=TOOLS[name]["about"],
        parameters_json_schema=schema_of(name),
        sequential=True,
        strict=False,
    )
    return ToolsetTool(toolset=toolset, tool_def=definition, max_retries=_NO_LIMIT, args_validator=ANY_OBJECT)


@dataclass
class _Denials(AbstractCapability[None]):
    """pydantic-ai answers a call to a tool that is not offered, or with broken JSON, by itself. Make those denials."""

    toolbox: Toolbox
    answers: dict[int, str] = field(default_factory=dict)

    async def before_model_request(
        self, ctx: RunContext[None], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages = [
            replace(message, parts=[self._answered(part) for part in message.parts])
            if isinstance(message, ModelRequest)
            else message
            for message in request_context.messages
        ]
        return replace(request_context, messages=messages)

    def _answered(self, part: Any) -> Any:
        if not isinstance(part, ToolReturnPart) or part.outcome != "retried":
            return part
        key = hash((part.tool_call_id, part.tool_name, part.timestamp))
        if key not in self.answers:
            self.answers[key] = self.toolbox.refuse(part.tool_name)
        return replace(part, content=self.answers[key], outcome="denied")
