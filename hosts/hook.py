"""`dreamward-hook HOST`: the host's payload on standard input, an answer on standard output, and always exit 0.

The host waits for this after every turn, so on that way it imports nothing that takes time.
"""

import json
import os
import sys

from ..jobs.launch import announce
from ..jobs.spool import reply_mark
from ..settings.environment import is_disabled, restart_in_utf8
from ..settings.hosts import HOSTS
from .events.ongoing import compact_at, joined, outlook_for, pin

PROBE = "DreamwardProbe"
_KINDS = {"SessionStart": "start", "Stop": "turn", "PreCompact": "compaction", "SessionEnd": "end", PROBE: "probe"}


def main() -> int:
    try:
        restart_in_utf8()
        if answer := _respond("".join(sys.argv[1:2])):
            os.write(1, json.dumps(answer).encode() + b"\n")  # in ASCII, which no code page changes
    except (OSError, KeyboardInterrupt):  # the host has stopped listening
        pass
    return 0


def _respond(host: str) -> dict[str, object]:
    try:
        if host not in HOSTS or os.isatty(0):
            raise _refusal("hook.usage", hosts="|".join(HOSTS))
        with open(0, "rb", closefd=False) as stream:
            sent = stream.read()
        return {} if os.environ.get("DREAMWARD_WORKER") else _handle(host, *_payload(sent))
    except Exception as error:
        from .events.trouble import explained

        os.write(2, (message := explained(error)).encode(errors="replace") + b"\n")
        return {"systemMessage": message}


def _payload(sent: bytes) -> tuple[dict[str, str], dict[str, object]]:
    """The fields that hold text, for a host sends null for what it does not have, and a tool call's arguments."""
    try:
        whole = json.loads(sent)
        payload = {key: value for key, value in whole.items() if isinstance(value, str)}
        if os.path.isabs(payload["cwd"]):
            return payload, whole["tool_input"] if isinstance(whole.get("tool_input"), dict) else {}
    except (ValueError, AttributeError, KeyError, RecursionError):
        pass
    raise _refusal("hook.bad_payload")


def _handle(host: str, payload: dict[str, str], arguments: dict[str, object]) -> dict[str, object]:
    name = payload.get("hook_event_name", "")
    if name != "SessionStart" or payload.get("source") == "compact":
        pin(payload)
    if name == "UserPromptSubmit" and payload.get("prompt", "").lstrip().startswith(("/", "$")):
        from ..transcripts.commands import OUR_COMMAND

        if command := OUR_COMMAND.match(payload["prompt"].strip()):
            from .events.commands import obey

            if answer := obey(host, payload, command):
                return answer
    if name == "DreamwardTools":
        return {"tools": outlook_for(payload)["tools"]}
    if name == "DreamwardTool":
        from .events.guard import run_tool

        return run_tool(host, payload, arguments)
    if is_disabled():
        return {}
    if name == "DreamwardCompaction":
        return {"percent": compact_at(payload)}
    if name == "UserPromptSubmit":
        from .events.prompt import add_to_prompt

        # A plugin takes our commands itself, and sends any other prompt as `text`, as it may be the host's own.
        payload = {"prompt": payload.get("text", "")} | payload
        return _with_checkpoint(add_to_prompt(host, payload), payload, "idle")
    if name == "PostToolUse":
        from .events.moments import is_commit
        from .events.touch import after_tool

        trigger = "commit" * is_commit(arguments)
        if trigger and outlook_for(payload)["checkpoints"].get("by") == "helper":
            announce(payload["cwd"], _event("commit", host, payload))
        return _with_checkpoint(after_tool(host, payload, arguments), payload, trigger)
    if name == "PreToolUse":
        from .events.guard import before_tool

        return before_tool(host, payload)
    try:
        if name == "SessionStart":
            from .events.session import greet

            return _with_checkpoint(greet(host, payload), payload, "compaction" * (payload.get("source") == "compact"))
        if name == "PreCompact" and outlook_for(payload)["journal"] and not payload.get("agent_id"):
            from .events.moments import hand_off

            hand_off(host, payload)
        return {}
    finally:  # afterwards, or the worker would compete with us for the processor
        if name in _KINDS:
            announce(payload["cwd"], _event(_KINDS[name], host, payload))


def _with_checkpoint(answer: dict[str, object], payload: dict[str, str], trigger: str) -> dict[str, object]:
    if not (outlook := outlook_for(payload))["checkpoints"]:
        return answer
    from .events.moments import checkpoint_prompt

    return joined(answer, payload["hook_event_name"], checkpoint_prompt(outlook, payload, trigger))


def _event(kind: str, host: str, payload: dict[str, str]) -> dict[str, object]:
    log = payload.get("transcript_path", "")
    log = log and os.path.join(payload["cwd"], os.path.expanduser(log))
    return {
        "kind": kind,
        "host": host,
        "conversation": payload.get("session_id", ""),
        "log": log,
        "size": os.path.getsize(log) if os.path.isfile(log) else None,
        "reply": reply_mark(reply) if (reply := payload.get("last_assistant_message")) else [],
        "is_read_only": payload.get("permission_mode") == "plan",
        "ending": payload.get("reason", "")[:40] * (kind == "end"),
    }


def _refusal(message: str, **values: object) -> Exception:
    from ..settings.errors import InputError
    from .events.trouble import speak_their_language

    speak_their_language()
    return InputError(message, **values)
