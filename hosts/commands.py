"""Our commands in a conversation. The hook answers each and blocks the prompt, so that no model is called."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..agents.by_hand import remember
from ..agents.choice import paused, switched_off
from ..agents.pauses import Pauses
from ..agents.workspace import Workspace, open_workspace
from ..jobs.launch import announce
from ..jobs.news import headline
from ..jobs.status import status_of
from ..policies.secrets import redact
from ..settings.errors import InputError
from ..settings.messages import say
from ..transcripts.read import read_transcript
from .installers import INSTALLERS
from .session import loads_index_itself, opening
from .trouble import explained, speak_their_language


@dataclass(frozen=True)
class Call:
    workspace: Workspace
    host: str
    payload: dict[str, str]
    text: str

    @property
    def conversation(self) -> str:
        return self.payload.get("session_id", "")


def obey(host: str, payload: dict[str, str], command: re.Match[str]) -> dict[str, object]:
    if command["sign"] == "$" and host != "codex":
        return {}
    if not command["prefix"] and INSTALLERS[host].is_theirs(command["name"], Path(payload["cwd"])):
        return {}
    speak_their_language()
    try:
        with open_workspace(payload["cwd"]) as workspace:
            answer = _COMMANDS[command["name"]](Call(workspace, host, payload, command.string[command.end() :]))
    except Exception as error:
        answer = explained(error)
    return {"decision": "block", "reason": redact(answer)}


def _dream(call: Call) -> str:
    if reason := switched_off(call.workspace.settings.dream_enabled, "dream.enabled") or _may_not_write(call):
        return say("hook.not_done", reason=reason)
    announce(call.payload["cwd"], {"kind": "dream", "host": call.host})
    return say("hook.dreaming")


def _remember(call: Call) -> str:
    if reason := switched_off() or _may_not_write(call):
        return say("hook.not_done", reason=reason)
    if not call.text:
        return say("hook.remember_what")
    run = remember(call.workspace.memory, call.text)
    if run.status != "committed":
        return headline(run)
    return f"{say('hook.remembered', path=run.quotes[0][0])} {say('cli.next_committed', run=run.id)}"


def _memory(call: Call) -> str:
    found = status_of(call.workspace, call.conversation)
    lines = [*(text for text, _ in found.lines()), *(f"{say('cli.note')} {note}" for note in found.notes[:12])]
    lines += [headline(run) for run in call.workspace.memory.ledger.newest(1)]
    if loads_index_itself(call.workspace, call.host):
        lines += ["", say("hook.loaded_by_host")]
    elif block := opening(call.workspace, call.host, call.conversation, "compact").context:
        lines += ["", say("hook.loaded"), *block.split("\n")[3:-1]]
    else:
        lines += ["", say("hook.loaded_nothing")]
    return "\n".join(lines)


def _pause_memory(call: Call) -> str:
    """Any other word than these pauses: a slip must not leave memory on."""
    if not call.conversation:
        raise InputError("hook.bad_payload")
    with Pauses() as pauses:
        if call.text.lower() in ("off", "resume") or (not call.text and pauses.is_paused(call.conversation)):
            pauses.resume(call.conversation)
            return paused(call.workspace.project.root) or say("hook.resumed")
        pauses.pause(call.conversation)
    return say("hook.paused")


def _may_not_write(call: Call) -> str:
    is_read_only = call.payload.get("permission_mode") == "plan"
    if call.host in ("codex", "dsh") and (log := call.payload.get("transcript_path")):  # only the log names a sandbox
        with suppress(InputError):
            is_read_only = is_read_only or read_transcript(Path(log)).is_read_only
    return paused(call.workspace.project.root, call.conversation) or say("jobs.read_only") * is_read_only


_COMMANDS: dict[str, Callable[[Call], str]] = {
    "dream": _dream,
    "remember": _remember,
    "memory": _memory,
    "pause-memory": _pause_memory,
}
