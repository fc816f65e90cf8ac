"""A commit, a compaction and the first idle: what the hook does at each, and the checkpoint prompt.

The host waits for this, so on the usual way it imports nothing that takes time.
"""

import re

from . import ongoing

if ongoing.TYPE_CHECKING:
    from .ongoing import Record

_COMMIT = r"""\bgit(?:\s+(?:-[cC]\s+(?:"[^"]*"|'[^']*'|[^\s"'])+|--[\w-]+(?:=\S+)?))*\s+commit(?![\w-])"""


def is_commit(arguments: "Record") -> bool:
    command = arguments.get("command") or arguments.get("cmd")
    return isinstance(command, str) and "commit" in command and bool(re.search(_COMMIT, command[:20_000]))


def checkpoint_prompt(outlook: "Record", payload: dict[str, str], trigger: str = "") -> str:
    """For `checkpoints.by = main-model`. It goes with a prompt or a tool's result, so it never forces another turn.

    Without a trigger, the event only counts as activity.
    """
    checkpoints = outlook["checkpoints"]
    if checkpoints.get("by") != "main-model" or payload.get("agent_id") or ongoing.is_paused(outlook, payload):
        return ""
    file = ongoing.file_of("checkpoint", payload.get("session_id", ""))
    known = ongoing.load(file)
    is_tool = payload["hook_event_name"] == "PostToolUse"
    activity = known.get("activity", 0) + is_tool * (checkpoints["least"] or 1)
    is_due = activity >= (checkpoints["least"] or 1) and payload.get("permission_mode") != "plan"
    is_due = is_due and bool(trigger) and not (trigger == "idle" and known.get("has_idled"))
    is_due = is_due and not (checkpoints["has_chat"] and _is_in_chat(payload))
    has_idled = known.get("has_idled") or (is_due and trigger == "idle")
    ongoing.save(file, {"activity": activity * (not is_due) + len(payload.get("prompt", "")), "has_idled": has_idled})
    return str(checkpoints["prompt"].replace("{trigger}", trigger)) if is_due else ""


def _is_in_chat(payload: dict[str, str]) -> bool:
    from ...agents.contexts.conversations import read_contexts
    from ...agents.workspace import Project

    return read_contexts(Project.at(payload["cwd"]).settings, payload.get("session_id", "")).active == "chat"


def hand_off(host: str, payload: dict[str, str]) -> None:
    """Not left to the worker, as the context that follows the compaction must hold the entry."""
    from ...agents.journal import handoff
    from ...agents.models.choice import paused, writing_off
    from ...agents.workspace import open_workspace
    from .guard import is_read_only
    from .trouble import speak_their_language

    speak_their_language()
    conversation = payload.get("session_id", "")
    with open_workspace(payload["cwd"]) as workspace:
        is_off = writing_off(workspace.settings) or paused(workspace.project.root, conversation)
        if not is_off and not is_read_only(host, payload):
            handoff.hand_off(workspace, conversation)
