"""The memory tools of the main model, whichever way a call comes: by MCP, or through the hook."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..agents import main_model
from ..agents.choice import memory_off, paused, writing_off
from ..agents.scopes import locate_scope, workspace_at
from ..agents.workspace import Project, Workspace
from ..jobs.news import as_known
from ..memory.location import Location
from ..memory.run import Run
from ..policies.verdict import Denied
from ..recall.text import restored
from ..settings.errors import InputError
from ..settings.messages import say
from . import tool_answers
from .tool_specs import READING, checked
from .tool_specs import tool_specs as tool_specs
from .trouble import speak_their_language


def call_tool(
    cwd: str,
    name: str,
    arguments: Mapping[str, Any] | None,
    conversation: str = "",
    is_read_only: bool = False,
    memory_dir: str | None = None,
    create_only: bool = False,
) -> tuple[str, bool]:
    """The result for the model, and whether it is an error. Settings and pauses are read anew for each call."""
    speak_their_language()
    try:
        project, given = Project.at(cwd), checked(name, arguments)
        if reason := memory_off(project.settings) or paused(project.root, conversation):
            raise InputError("mcp.stopped", reason=reason)
        with workspace_at(project, _locate(project, given.get("scope", "project"), memory_dir)) as workspace:
            project.scope(workspace.memory.folder)  # refuses a folder that the policy closes to models
            if "path" in given:
                given["path"] = _below(workspace.memory.folder, given["path"])
            given |= {key: restored(given[key]) for key in ("old", "new", "content") if key in given}
            if name in READING:
                text, is_error = _read(workspace, name, given, conversation)
            else:
                text, is_error = _write(workspace, name, given, conversation, is_read_only, create_only)
    except Denied as denial:
        text, is_error = say("tools.denied", rule=denial.verdict.rule, reason=denial), True
    except Exception as error:
        text, is_error = str(as_known(error)), True
    return tool_answers.shown(text), is_error


def _read(workspace: Workspace, name: str, given: dict[str, Any], conversation: str) -> tuple[str, bool]:
    try:
        return tool_answers.read(workspace, name, given, conversation), False
    except Denied as denial:
        if denial.verdict.rule == "write.missing":  # a wrong guess, and no matter for the history
            raise
        return main_model.refuse(workspace, Run(main_model.HELPER), name, denial).reason, True


def _write(
    workspace: Workspace, name: str, given: dict[str, Any], conversation: str, is_read_only: bool, create_only: bool
) -> tuple[str, bool]:
    if reason := writing_off(workspace.settings) or say("jobs.read_only") * is_read_only:
        workspace.memory.settle(Run(main_model.HELPER), "skipped", reason)
        return say("mcp.not_written", reason=reason), True
    run = main_model.write(workspace, name, given, conversation, create_only)
    return tool_answers.written(workspace, run), bool(run.denied) or run.status == "failed"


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


def _below(folder: Path, path: str) -> str:
    """A leading / means the memory folder, unless the path starts in a real folder of this machine."""
    first, deeper, _ = path[1:].partition("/")
    if not path.startswith("/") or (deeper and os.path.isdir(f"/{first}") and not os.path.isdir(folder / first)):
        return path
    return path if deeper and Path(path).is_relative_to(folder) else path[1:]
