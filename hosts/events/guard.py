"""The hook's part in the main model's memory tools. It knows more of the caller than a server does."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...agents.switches import paused
from ...agents.workspace import Project
from ...memory.folder import read_folder
from ...memory.lint import warnings_for
from ...recall.parts import harmless
from ...settings.errors import InputError
from ...settings.hosts import HOSTS
from ...settings.messages import say
from ...transcripts.read import EVERY_TURN, read_transcript
from ..tools.call import call_tool, offered
from . import Answer, Payload, ongoing
from .trouble import speak_their_language

SERVED = "mcp__dreamward__"
WARNINGS_SHOWN = 8


def is_read_only(payload: Payload) -> bool:
    if payload.host.logs_its_sandbox and payload.log:
        with suppress(InputError):
            if read_transcript(Path(payload.log), EVERY_TURN).is_read_only:
                return True
    return payload.is_planning


def before_tool(payload: Payload) -> Answer:
    """It only ever denies. What else is allowed is the host's to decide."""
    speak_their_language()
    project = Project.at(payload.cwd)
    tool = offered(project.settings).get(payload.tool.removeprefix(SERVED))
    if not tool or not payload.tool.startswith(SERVED):
        return {}
    reason = paused(project.root, payload.conversation)
    if not reason and not tool.is_read_only and is_read_only(payload):
        reason = say("jobs.read_only")
    if reason:
        denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": denial}
    if payload.host.call_id_key:
        ongoing.save(ongoing.file_of("call", payload.tool_use), {"caller": payload.conversation})
    return {}


def caller_of(meta: Mapping[str, object]) -> str:
    """The conversation that an MCP call comes from. A host names it, or names the call, which `before_tool` saw."""
    for key in (host.call_id_key for host in HOSTS.values() if host.call_id_key):
        if isinstance(meta.get(key), str):
            file = ongoing.file_of("call", str(meta[key]))
            caller = ongoing.load(file).get("caller", "")
            Path(file).unlink(missing_ok=True)
            return str(caller)
    return str(meta.get("sessionId") or "")


def run_tool(payload: Payload) -> Answer:
    """For the hosts whose plugin offers the tools itself."""
    text, is_error = call_tool(
        payload.cwd,
        payload.tool,
        payload.arguments,
        payload.conversation,
        is_read_only=is_read_only(payload),
        host=payload.host.name,
    )
    return {"text": text, "is_error": is_error}


def warnings_on(folder: str, paths: list[str]) -> str:
    speak_their_language()
    warnings = warnings_for(read_folder(Path(folder)), [Path(path).as_posix() for path in paths])
    return harmless("\n".join(f"dreamward: {warning}" for warning in warnings[:WARNINGS_SHOWN]))
