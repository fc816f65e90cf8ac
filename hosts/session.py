"""What a conversation gets at its start."""

import os
from dataclasses import dataclass

from ..agents.choice import paused, switched_off
from ..agents.workspace import Workspace, open_workspace
from ..jobs.news import news
from ..memory.folder import read_folder
from ..memory.location import claude_codes_folder
from ..recall.index import index_block
from ..settings import places
from ..settings.foreign import claude_codes_settings
from .trouble import speak_their_language

MOST_BYTES = 10_000
"""Claude Code and Codex cut what is longer."""


@dataclass(frozen=True)
class Opening:
    context: str = ""
    """For the model."""
    message: str = ""
    """For the person."""


def greet(host: str, payload: dict[str, str]) -> dict[str, object]:
    speak_their_language()
    with open_workspace(payload["cwd"]) as workspace:
        given = opening(workspace, host, payload.get("session_id", ""), payload.get("source", ""))
    answer: dict[str, object] = {"systemMessage": given.message} if given.message else {}
    if given.context:
        answer["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": given.context}
    return answer


def opening(workspace: Workspace, host: str, conversation: str = "", source: str = "", once: bool = True) -> Opening:
    """A resumed conversation has the index already. A compacted one has lost it, and has heard the news."""
    if reason := switched_off() or paused(workspace.project.root, conversation):
        return Opening(message=f"dreamward: {reason}")
    if source in ("resume", "fork"):
        return Opening()
    line = "" if source == "compact" else news(workspace.memory, once)
    block = ""
    if not loads_index_itself(workspace, host):
        block = index_block(read_folder(workspace.memory.folder), MOST_BYTES - len(line.encode()) - 2)
    return Opening("\n\n".join(filter(None, (block, line))), line)


def loads_index_itself(workspace: Workspace, host: str) -> bool:
    if host != "claude-code":
        return False
    theirs = claude_codes_settings(workspace.project.start)
    folder = places.real(claude_codes_folder(workspace.project.start, theirs))
    return has_own_memory(theirs) and folder == workspace.memory.folder


def has_own_memory(claude_codes: dict[str, object]) -> bool:
    name = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
    variables = claude_codes.get("env")
    switch = str((variables if isinstance(variables, dict) else {}).get(name, os.environ.get(name, ""))).lower()
    if switch in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        return switch in ("0", "false", "no", "off")
    return claude_codes.get("autoMemoryEnabled") is not False
