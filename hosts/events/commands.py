"""Our commands in a conversation. The hook answers each and blocks the prompt, so that no model is called."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...agents.extraction.extract import CURSOR
from ...agents.extraction.hearing import new_turns
from ...agents.imports.importing import import_report
from ...agents.models.choice import paused, switched_off, writing_off
from ...agents.pauses import Pauses
from ...agents.person.by_hand import remember
from ...agents.workspace import Workspace, open_workspace
from ...jobs.launch import announce
from ...jobs.reports.news import headline
from ...jobs.reports.status import status_of
from ...policies.secrets.filter import redact
from ...recall.native import native
from ...settings.errors import InputError
from ...settings.hosts import HOSTS
from ...settings.messages import say
from ..installers import INSTALLERS
from . import ongoing
from .guard import is_read_only
from .session import Conversation, Session
from .trouble import explained, speak_their_language

INDEX_LINES = 30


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
    speak_their_language()
    if not command["prefix"] and INSTALLERS[host].is_theirs(command["name"], Path(payload["cwd"])):
        hidden = INSTALLERS[host].hidden_by_ours(command["name"], Path(payload["cwd"]))
        text = say("hook.their_command", file=hidden) if hidden else ""
        return ongoing.answer("UserPromptSubmit", [text])
    try:
        with open_workspace(payload["cwd"]) as workspace:
            answer = _COMMANDS[command["name"]](Call(workspace, host, payload, command.string[command.end() :]))
    except Exception as error:
        answer = explained(error)
    return {"decision": "block", "reason": redact(answer)}


def _dream(call: Call) -> str:
    if reason := writing_off(call.workspace.settings, "dream.enabled") or _may_not_write(call):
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
    word, rest = (*call.text.split(maxsplit=1), "", "")[:2]
    if word.lower() in ("chat", "work", "cards", "inherit"):
        return _contexts(call, word.lower(), rest)
    found = status_of(call.workspace, call.conversation)
    lines = [*(text for text, _ in found.lines()), *(f"{say('cli.note')} {note}" for note in found.notes[:12])]
    lines += [headline(run) for run in call.workspace.memory.ledger.newest(1)]
    lines += ["", _contexts(call)] if call.workspace.settings.contexts and call.conversation else []
    return "\n".join([*lines, "", *_loaded(call)])


def _contexts(call: Call, word: str = "", rest: str = "") -> str:
    """A switch is made also in a pause and in plan mode: refused, it would leave what is said next in Work."""
    from .contexts import answer

    if reason := switched_off() or (_may_not_write(call) if word == "inherit" else ""):
        return say("hook.not_done", reason=reason) if word else ""
    return answer(call.workspace.project, call.conversation, word, rest)


def _loaded(call: Call) -> list[str]:
    known = Conversation(**ongoing.load(ongoing.conversation_file(call.payload)))
    session = Session(call.workspace, call.host, known, call.conversation, call.payload.get("agent_type", ""))
    parts = session.context().parts
    lines = [f"- {label}" for label in dict.fromkeys(part.label for part in parts if part.label)]
    if native(HOSTS[call.host], Path(known.launched)).memory == call.workspace.memory.folder:
        lines.append(say("hook.loaded_by_host"))
    index = [part.text for part in parts if part.section.tag == "index"]
    notes = [f"{say('cli.note')} {note}" for note in session.notes]
    shown = [
        *index[:INDEX_LINES],
        *[say("cli.more_changes", count=len(index) - INDEX_LINES)] * (len(index) > INDEX_LINES),
    ]
    return [say("hook.loaded" if lines else "hook.loaded_nothing"), *lines, *[""] * bool(shown), *shown, *notes]


def _memory_import(call: Call) -> str:
    words = set(call.text.split())
    if words - {"all", "--dry-run"}:
        return say("hook.import_usage")
    if "--dry-run" not in words and (reason := _may_not_write(call)):
        return say("hook.not_done", reason=reason)
    return import_report(call.workspace, "all" in words, "--dry-run" in words)


def _pause_memory(call: Call) -> str:
    """Any other word than these pauses: a slip must not leave memory on."""
    if not call.conversation:
        raise InputError("hook.bad_payload")
    log = call.payload.get("transcript_path", "")
    with Pauses() as pauses:
        with suppress(InputError):  # what was said is withheld by id now, also if the host reported no end of a turn
            new_turns(call.workspace.project, Path(log), call.workspace.memory.ledger.handled(CURSOR))
        if call.text.lower() in ("off", "resume") or (not call.text and pauses.is_paused(call.conversation)):
            pauses.resume(call.conversation)
            return paused(call.workspace.project.root) or say("hook.resumed")
        pauses.pause(call.conversation, log)
    has_own = native(HOSTS[call.host], call.workspace.project.start).memory
    return " ".join([say("hook.paused"), *[say("hook.own_memory_goes_on")] * bool(has_own)])


def _may_not_write(call: Call) -> str:
    reason = paused(call.workspace.project.root, call.conversation)
    return reason or say("jobs.read_only") * is_read_only(call.host, call.payload)


_COMMANDS: dict[str, Callable[[Call], str]] = {
    "dream": _dream,
    "remember": _remember,
    "memory": _memory,
    "memory-import": _memory_import,
    "pause-memory": _pause_memory,
}
