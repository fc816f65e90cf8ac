"""Our commands in a conversation. The hook answers each and blocks the prompt, so that no model is called."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...agents.extraction.extract import CURSOR
from ...agents.extraction.hearing import new_turns
from ...agents.imports.importing import import_report
from ...agents.pauses import Pauses
from ...agents.person.by_hand import remember
from ...agents.switches import paused, switched_off, writing_off
from ...agents.workspace import Workspace, open_workspace
from ...jobs.launch import announce
from ...jobs.reports.news import headline
from ...jobs.reports.status import status_of
from ...policies.secrets.filter import redact
from ...recall.native import native
from ...settings.errors import InputError
from ...settings.messages import say
from ..installers import INSTALLERS
from . import Answer, Payload
from .guard import is_read_only
from .session import Conversation, Session
from .trouble import explained, speak_their_language

INDEX_LINES = 30
NOTES = 12


@dataclass(frozen=True)
class Call:
    workspace: Workspace
    payload: Payload
    text: str
    """What follows the command's name."""


def obey(payload: Payload, command: re.Match[str]) -> Answer:
    """A command of the same name that is the person's own is left to the host."""
    speak_their_language()
    name, installer = command["name"], INSTALLERS[payload.host.name]
    if not command["prefix"] and installer.is_theirs(name, Path(payload.cwd)):
        hidden = installer.hidden_by_ours(name, Path(payload.cwd))
        return payload.answer([say("hook.their_command", file=hidden)] if hidden else [])
    try:
        with open_workspace(payload.cwd) as workspace:
            answer = _COMMANDS[name](Call(workspace, payload, command.string[command.end() :]))
    except Exception as error:
        answer = explained(error)
    return {"decision": "block", "reason": redact(answer)}


def _dream(call: Call) -> str:
    if reason := writing_off(call.workspace.settings, "dream.enabled") or _may_not_write(call):
        return say("hook.not_done", reason=reason)
    announce(call.payload.cwd, {"kind": "dream", "host": call.payload.host.name})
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
    words = call.text.split(maxsplit=1)
    if words and words[0].lower() in ("chat", "work", "cards", "inherit"):
        return _contexts(call, words[0].lower(), *words[1:])
    found = status_of(call.workspace, call.payload.conversation)
    lines = [*(text for text, _ in found.lines()), *(f"{say('cli.note')} {note}" for note in found.notes[:NOTES])]
    lines += [headline(run) for run in call.workspace.memory.ledger.newest(1)]
    if call.workspace.settings.contexts and call.payload.conversation:
        lines += ["", _contexts(call)]
    return "\n".join([*lines, "", *_loaded(call)])


def _contexts(call: Call, word: str = "", rest: str = "") -> str:
    """A switch is made also in a pause and in plan mode: refused, it would leave what is said next in Work."""
    from .contexts import answer

    if reason := switched_off() or (_may_not_write(call) if word == "inherit" else ""):
        return say("hook.not_done", reason=reason) if word else ""
    return answer(call.workspace.project, call.payload.conversation, word, rest)


def _loaded(call: Call) -> list[str]:
    payload, known = call.payload, Conversation(**call.payload.known)
    session = Session(call.workspace, payload.host, known, payload.conversation, payload.agent_type)
    parts = session.context().parts
    files = [f"- {label}" for label in dict.fromkeys(part.label for part in parts if part.label)]
    if native(payload.host, Path(known.launched)).memory == call.workspace.memory.folder:
        files.append(say("hook.loaded_by_host"))
    lines = [say("hook.loaded" if files else "hook.loaded_nothing"), *files]
    index = [part.text for part in parts if part.section.tag == "index"]
    if index:
        lines += ["", *index[:INDEX_LINES]]
    if len(index) > INDEX_LINES:
        lines.append(say("cli.more_changes", count=len(index) - INDEX_LINES))
    return [*lines, *(f"{say('cli.note')} {note}" for note in session.notes)]


def _memory_import(call: Call) -> str:
    words = set(call.text.split())
    if words - {"all", "--dry-run"}:
        return say("hook.import_usage")
    if "--dry-run" not in words and (reason := _may_not_write(call)):
        return say("hook.not_done", reason=reason)
    return import_report(call.workspace, "all" in words, "--dry-run" in words)


def _pause_memory(call: Call) -> str:
    """Any other word than these pauses: a slip must not leave memory on."""
    conversation, log = call.payload.conversation, call.payload.log
    if not conversation:
        raise InputError("hook.bad_payload")
    with Pauses() as pauses:
        with suppress(InputError):  # what was said is withheld by id now, also if the host reported no end of a turn
            new_turns(call.workspace.project, Path(log), call.workspace.memory.ledger.handled(CURSOR))
        if call.text.lower() in ("off", "resume") or (not call.text and pauses.is_paused(conversation)):
            pauses.resume(conversation)
            return paused(call.workspace.project.root) or say("hook.resumed")
        pauses.pause(conversation, log)
    if native(call.payload.host, call.workspace.project.start).memory:
        return f"{say('hook.paused')} {say('hook.own_memory_goes_on')}"
    return say("hook.paused")


def _may_not_write(call: Call) -> str:
    """Why not, or nothing."""
    if reason := paused(call.workspace.project.root, call.payload.conversation):
        return reason
    return say("jobs.read_only") if is_read_only(call.payload) else ""


_COMMANDS: dict[str, Callable[[Call], str]] = {
    "dream": _dream,
    "remember": _remember,
    "memory": _memory,
    "memory-import": _memory_import,
    "pause-memory": _pause_memory,
}
