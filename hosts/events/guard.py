"""The hook's part in the main model's memory tools. It knows more of the caller than a server does."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...agents.models.choice import paused
from ...agents.workspace import Project
from ...memory.folder import read_folder
from ...memory.lint import warnings_for
from ...recall.parts import harmless
from ...settings.errors import InputError
from ...settings.messages import say
from ...transcripts.read import EVERY_TURN, read_transcript
from ..tools.call import call_tool, offered
from . import ongoing
from .trouble import speak_their_language

SERVED = "mcp__dreamward__"
WARNINGS_SHOWN = 8


def is_read_only(host: str, payload: dict[str, str]) -> bool:
    if host in ("codex", "dsh") and (log := payload.get("transcript_path")):  # only their logs name the sandbox
        with suppress(InputError):
            if read_transcript(Path(log), EVERY_TURN).is_read_only:
                return True
    return payload.get("permission_mode") == "plan"


def before_tool(host: str, payload: dict[str, str]) -> dict[str, object]:
    """It only ever denies. What else is allowed is the host's to decide."""
    speak_their_language()
    project, name = Project.at(payload["cwd"]), payload.get("tool_name", "")
    if not name.startswith(SERVED) or not (tool := offered(project.settings).get(name.removeprefix(SERVED))):
        return {}
    reason = paused(project.root, payload.get("session_id", ""))
    if not reason and not tool.is_read_only and is_read_only(host, payload):
        reason = say("jobs.read_only")
    if not reason and host == "claude-code":
        ongoing.save(ongoing.file_of("call", payload.get("tool_use_id", "")), {"caller": payload.get("session_id", "")})
    denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": denial} if reason else {}


def caller_of(meta: Mapping[str, object]) -> str:
    """The conversation that an MCP call comes from. Codex names it. Claude Code names the call, which the hook saw."""
    if isinstance(use := meta.get("claudecode/toolUseId"), str):
        caller = ongoing.load(file := ongoing.file_of("call", use)).get("caller", "")
        Path(file).unlink(missing_ok=True)
        return str(caller)
    return str(meta.get("sessionId") or "")


def run_tool(host: str, payload: dict[str, str], arguments: dict[str, Any]) -> dict[str, object]:
    """For the hosts whose plugin offers the tools itself."""
    speak_their_language()
    name, conversation = payload.get("tool_name", ""), payload.get("session_id", "")
    text, is_error = call_tool(payload["cwd"], name, arguments, conversation, is_read_only(host, payload), host=host)
    return {"text": text, "is_error": is_error}


def warnings_on(folder: str, paths: list[str]) -> str:
    speak_their_language()
    warnings = warnings_for(read_folder(Path(folder)), [Path(path).as_posix() for path in paths])
    return harmless("\n".join(f"dreamward: {warning}" for warning in warnings[:WARNINGS_SHOWN]))
