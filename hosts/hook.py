"""`dreamward-hook HOST`: the host's payload on standard input, an answer on standard output, and always exit 0.

The host waits for this after every turn, so each handler imports only what its own event needs.
What it reads and answers is installed in people's hosts, and docs/hosts.md describes it: add to it, and change nothing.
"""

import json
import os
import sys

from ..jobs.launch import announce
from ..jobs.spool import reply_mark
from ..settings.environment import is_disabled, restart_in_utf8
from ..settings.hosts import HOSTS, Host
from .events import Answer, Payload
from .events.ongoing import outlook_for

TYPE_CHECKING = False  # `typing` itself takes time
if TYPE_CHECKING:
    from collections.abc import Callable

    from .events.outlook import Outlook

PROBE = "DreamwardProbe"


def main() -> int:
    try:
        restart_in_utf8()
        if answer := _respond(sys.argv[1] if len(sys.argv) > 1 else ""):
            os.write(1, json.dumps(answer).encode() + b"\n")  # in ASCII, which no code page changes
    except (OSError, KeyboardInterrupt):  # the host has stopped listening
        pass
    return 0


def _respond(host: str) -> Answer:
    try:
        if host not in HOSTS or os.isatty(0):
            raise _refusal("hook.usage", hosts="|".join(HOSTS))
        with open(0, "rb", closefd=False) as stream:
            sent = stream.read()
        if os.environ.get("DREAMWARD_WORKER"):  # a helper is using this host as its model
            return {}
        return _handle(_payload(HOSTS[host], sent))
    except Exception as error:
        from .events.trouble import explained

        message = explained(error)
        os.write(2, message.encode(errors="replace") + b"\n")
        return {"systemMessage": message}


def _payload(host: Host, sent: bytes) -> Payload:
    try:
        fields = json.loads(sent)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not isinstance(fields.get("cwd"), str) or not os.path.isabs(fields["cwd"]):
        raise _refusal("hook.bad_payload")
    return Payload(host, fields)


def _handle(payload: Payload) -> Answer:
    if payload.may_be_command:
        answer = _on_command(payload)
        if answer:
            return answer
    handler = _HANDLERS.get(payload.event)
    if not handler or (is_disabled() and handler not in _EVEN_WHEN_DISABLED):
        return {}
    return handler(payload)


def _on_start(payload: Payload) -> Answer:
    try:
        from .events.session import greet

        text, message = greet(payload)
        outlook = outlook_for(payload)  # made now if need be, so that the first prompt finds it
        trigger = "compaction" if payload.source == "compact" else ""
        return payload.answer([text, _checkpoint(payload, outlook, trigger)], message)
    finally:  # afterwards, or the worker would compete with us for the processor
        _tell_worker(payload, "start")


def _on_command(payload: Payload) -> Answer:
    """Nothing, unless the prompt is a command of ours."""
    from ..transcripts.commands import OUR_COMMAND

    command = OUR_COMMAND.match(payload.prompt.strip())
    if not command:
        return {}
    from .events.commands import obey

    return obey(payload, command)


def _on_prompt(payload: Payload) -> Answer:
    from .events.prompt import add_to_prompt

    outlook = outlook_for(payload)
    texts, message = add_to_prompt(payload, outlook)
    return payload.answer([*texts, _checkpoint(payload, outlook, "idle")], message)


def _before_tool(payload: Payload) -> Answer:
    from .events.guard import before_tool

    return before_tool(payload)


def _after_tool(payload: Payload) -> Answer:
    from .events.moments import is_commit
    from .events.touch import after_tool

    outlook = outlook_for(payload)
    trigger = "commit" if is_commit(payload.arguments) else ""
    if trigger and outlook["checkpoints"].get("by") == "helper":
        _tell_worker(payload, "commit")
    return payload.answer([*after_tool(payload, outlook), _checkpoint(payload, outlook, trigger)])


def _before_compaction(payload: Payload) -> Answer:
    try:
        if outlook_for(payload)["journal"] and not payload.subagent:
            from .events.moments import hand_off

            hand_off(payload)
        return {}
    finally:
        _tell_worker(payload, "compaction")


def _list_tools(payload: Payload) -> Answer:
    return {"tools": outlook_for(payload)["tools"]}


def _call_tool(payload: Payload) -> Answer:
    from .events.guard import run_tool

    return run_tool(payload)


def _when_to_compact(payload: Payload) -> Answer:
    from .events.moments import when_to_compact

    return when_to_compact(payload, outlook_for(payload))


def _tell_worker(payload: Payload, kind: str) -> Answer:
    """The host need not wait for anything, so the answer is empty."""
    log = os.path.join(payload.cwd, os.path.expanduser(payload.log)) if payload.log else ""
    event: dict[str, object] = {
        "kind": kind,
        "host": payload.host.name,
        "conversation": payload.conversation,
        "log": log,
        "size": os.path.getsize(log) if os.path.isfile(log) else None,
        "reply": reply_mark(payload.reply) if payload.reply else [],
        "is_read_only": payload.is_planning,
        "ending": payload.reason[:40] if kind == "end" else "",
    }
    announce(payload.cwd, event)
    return {}


def _checkpoint(payload: Payload, outlook: "Outlook", trigger: str) -> str:
    if outlook["checkpoints"].get("by") != "main-model":
        return ""
    from .events.moments import checkpoint_prompt

    return checkpoint_prompt(payload, outlook, trigger)


def _refusal(message: str, **values: object) -> Exception:
    from ..settings.errors import InputError
    from .events.trouble import speak_their_language

    speak_their_language()
    return InputError(message, **values)


_HANDLERS: "dict[str, Callable[[Payload], Answer]]" = {
    "SessionStart": _on_start,
    "UserPromptSubmit": _on_prompt,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PreCompact": _before_compaction,
    "Stop": lambda payload: _tell_worker(payload, "turn"),
    "SessionEnd": lambda payload: _tell_worker(payload, "end"),
    # From our plugins, and from `doctor`:
    "DreamwardListTools": _list_tools,
    "DreamwardCallTool": _call_tool,
    "DreamwardCompaction": _when_to_compact,
    PROBE: lambda payload: _tell_worker(payload, "probe"),
}
_EVEN_WHEN_DISABLED = (_list_tools, _call_tool)
"""As our commands do, a tool then says why it does nothing."""
