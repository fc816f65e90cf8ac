"""A commit, a compaction and the first idle: what the hook does at each, and the checkpoint prompt.

The host waits for this, so on the usual way it imports nothing that takes time.
"""

import re

from . import Answer, Payload, ongoing

if ongoing.TYPE_CHECKING:
    from .ongoing import Record
    from .outlook import Outlook

_COMMIT = r"""\bgit(?:\s+(?:-[cC]\s+(?:"[^"]*"|'[^']*'|[^\s"'])+|--[\w-]+(?:=\S+)?))*\s+commit(?![\w-])"""


def is_commit(arguments: "Record") -> bool:
    command = arguments.get("command") or arguments.get("cmd")
    return isinstance(command, str) and "commit" in command and bool(re.search(_COMMIT, command[:20_000]))


def checkpoint_prompt(payload: Payload, outlook: "Outlook", trigger: str) -> str:
    """For `checkpoints.by = main-model`. It goes with a prompt or a tool's result, so it never forces another turn.

    Without a trigger, the event only counts as activity. One tool call is enough of that, or so many typed characters.
    """
    if payload.subagent or ongoing.is_paused(payload, outlook):
        return ""
    checkpoints, file = outlook["checkpoints"], ongoing.file_of("checkpoint", payload.conversation)
    known, enough = ongoing.load(file), checkpoints["least"] or 1
    activity, has_idled = known.get("activity", 0), known.get("has_idled", False)
    if payload.event == "PostToolUse":
        activity += enough
    is_due = (
        trigger != ""
        and activity >= enough
        and not payload.is_planning
        and not (trigger == "idle" and has_idled)
        and not (checkpoints["has_chat"] and _is_in_chat(payload))
    )
    if is_due:
        activity, has_idled = 0, has_idled or trigger == "idle"
    ongoing.save(file, {"activity": activity + len(payload.prompt), "has_idled": has_idled})
    return str(checkpoints["prompt"].replace("{trigger}", trigger)) if is_due else ""


def when_to_compact(payload: Payload, outlook: "Outlook") -> Answer:
    """For a plugin: `now`, which is said once, or when the context is so many `percent` full."""
    file = ongoing.file_of("compaction", payload.conversation)
    chosen = ongoing.load(file)
    if chosen.get("now"):
        ongoing.save(file, chosen | {"now": False})
    return {"now": chosen.get("now", False), "percent": chosen.get("percent", outlook["compact_at"]) or None}


def _is_in_chat(payload: Payload) -> bool:
    from ...agents.contexts.conversations import read_contexts
    from ...agents.workspace import Project

    return read_contexts(Project.at(payload.cwd).settings, payload.conversation).active == "chat"


def hand_off(payload: Payload) -> None:
    """Not left to the worker, as the context that follows the compaction must hold the entry."""
    from ...agents.journal import handoff
    from ...agents.switches import paused, writing_off
    from ...agents.workspace import open_workspace
    from .guard import is_read_only
    from .trouble import speak_their_language

    speak_their_language()
    with open_workspace(payload.cwd) as workspace:
        is_off = writing_off(workspace.settings) or paused(workspace.project.root, payload.conversation)
        if not is_off and not is_read_only(payload):
            handoff.hand_off(workspace, payload.conversation)
