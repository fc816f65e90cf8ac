"""The memory tools over MCP. Importing the SDK takes a second or two, so only the `mcp` command imports this."""

from functools import partial
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ..agents.workspace import Project
from .events.guard import caller_of
from .tools.call import call_tool, tool_specs


def serve(cwd: str, memory_dir: str | None, create_only: bool, conversation: str) -> None:
    """Until the host closes standard input."""

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        specs = tool_specs(Project.at(cwd).settings, create_only)
        return types.ListToolsResult(tools=[_tool(spec, create_only) for spec in specs])

    async def call(_: ServerRequestContext[Any], request: types.CallToolRequestParams) -> types.CallToolResult:
        caller = conversation or caller_of(request.meta or {})
        work = partial(
            call_tool, cwd, request.name, request.arguments, caller, memory_dir=memory_dir, create_only=create_only
        )
        text, is_error = await anyio.to_thread.run_sync(work)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    async def run() -> None:
        server = Server("dreamward", version=version("dreamward"), on_list_tools=list_tools, on_call_tool=call)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _tool(spec: dict[str, Any], create_only: bool) -> types.Tool:
    """Hosts decide by these hints whether to ask the person first."""
    hints = types.ToolAnnotations(
        read_only_hint=spec["is_read_only"],
        destructive_hint=not (spec["is_read_only"] or create_only),
        open_world_hint=False,
    )
    return types.Tool(
        name=spec["name"], description=spec["description"], input_schema=spec["input_schema"], annotations=hints
    )
