"""The memory tools of an application's agent: a coding agent's, for one folder and with no command line behind them."""

from dataclasses import replace
from typing import Any

from ...agents.switches import memory_off
from ...agents.workspace import Workspace
from ...memory.run import Run
from ...settings.errors import InputError
from ...settings.messages import say
from ..tools import own
from ..tools.running import failure, run_tool, shown
from ..tools.tool import Call

_LEFT_OUT = ("scope?", "mode?")
"""Search by meaning would let an end user start a download."""

TOOLS = {
    tool.name: replace(
        tool, parameters={name: tool.parameters[name] for name in tool.parameters if name not in _LEFT_OUT}
    )
    for tool in own.TOOLS
    if tool.name != "memory_status"
}


def spec_of(name: str) -> dict[str, Any]:
    return TOOLS[name].spec() | ({"description": say("library.search")} if name == "memory_search" else {})


def call(workspace: Workspace, name: str, arguments: object, conversation: str = "") -> str:
    """The result for the model, which is also how it learns of a denial."""
    memory, held = workspace.memory, list[Run]()
    trace = memory.on_end

    def watch(run: Run) -> None:
        trace(run)
        if run.status == "held":
            held.append(run)

    memory.on_end = watch
    try:
        if reason := memory_off(workspace.settings):
            raise InputError("mcp.stopped", reason=reason)
        given = TOOLS[name].checked(arguments)
        text = run_tool(TOOLS[name], Call(workspace, given, conversation, workspace.settings.create_only)).text
    except Exception as error:
        text = failure(error).text
    text = say("library.held", reason=held[0].reason) if held else text
    return shown(text.replace(str(memory.folder), "."))
