"""Which tools the settings offer, and a call of one, whichever way it comes: by MCP, or through the hook."""

from typing import Any

from ...agents.scopes import locate_scope
from ...agents.switches import memory_off, paused
from ...agents.workspace import Project, workspace_at
from ...jobs.tools import own
from ...jobs.tools.running import failure, run_tool, shown
from ...jobs.tools.tool import Call, Tool
from ...memory.locations.project import Location
from ...policies.verdict import Denied
from ...settings.errors import InputError
from ...settings.messages import say
from ...settings.schema import Settings
from ..events.trouble import speak_their_language


def offered(settings: Settings) -> dict[str, Tool]:
    """pi-memory's names clash with ours, so its tools take the place of ours. A group that is off is not imported."""
    tools: list[Tool] = []
    if settings.profile == "pi-memory":
        from . import pi_memory

        tools += pi_memory.TOOLS
    else:
        tools += own.TOOLS
        if settings.journal:
            from . import journal

            tools += journal.TOOLS
    if settings.profile == "okf":
        from . import okf

        tools += okf.TOOLS
    if settings.contexts:
        from . import compaction, contexts

        tools += [*contexts.TOOLS, *compaction.TOOLS]
    return {tool.name: tool for tool in tools}


def tool_specs(settings: Settings, create_only: bool = False) -> list[dict[str, Any]]:
    return [tool.spec() for tool in offered(settings).values() if not (create_only and tool.needs_to_change)]


def call_tool(
    cwd: str,
    name: str,
    arguments: object,
    conversation: str = "",
    *,
    is_read_only: bool = False,
    memory_dir: str | None = None,
    create_only: bool = False,
    host: str = "",
) -> tuple[str, bool]:
    """The result for the model, and whether it is an error. Settings and pauses are read anew for each call."""
    speak_their_language()
    try:
        project = Project.at(cwd)
        tools = offered(project.settings)
        if name not in tools:
            raise Denied("tools.unknown", tool=name[:64], tools=", ".join(tools))
        given = tools[name].checked(arguments)
        if reason := memory_off(project.settings) or paused(project.root, conversation):
            raise InputError("mcp.stopped", reason=reason)
        with workspace_at(project, _locate(project, given.get("scope", "project"), memory_dir)) as workspace:
            project.scope(workspace.memory.folder)  # refuses a folder that the policy closes to models
            call = Call(workspace, given, conversation, create_only or project.settings.create_only, host)
            _check_context(tools[name], call)
            answer = run_tool(tools[name], call, is_read_only)
    except Exception as error:
        answer = failure(error)
    return shown(answer.text), answer.is_error


def _check_context(tool: Tool, call: Call) -> None:
    """Work recalls every memory but the conversation's cards, so in Chat a model writes only those."""
    settings, is_reading = call.workspace.settings, tool.is_read_only or call.given.get("action") == "list"
    if settings.contexts and call.conversation and not is_reading and tool.section not in ("contexts", "compaction"):
        from ...agents.contexts.conversations import read_contexts

        if read_contexts(settings, call.conversation).active == "chat":
            raise Denied("contexts.chat_only")


def _locate(project: Project, scope: str, memory_dir: str | None) -> Location:
    """`agent:` is needed only before an agent that is called project or personal."""
    if scope == "personal" and not project.settings.personal:
        raise InputError("mcp.stopped", reason=say("helper.off", key="memory.personal"))
    try:
        is_agent = scope not in ("project", "personal")
        found = locate_scope(project, None, scope.removeprefix("agent:")) if is_agent else locate_scope(project, scope)
    except InputError as error:
        if error.key in ("scopes.bad_agent", "scopes.no_memory"):
            raise InputError("mcp.unknown_scope", scope=ascii(scope[:100])) from None
        raise
    return found or project.locate(memory_dir)
