"""`dreamward-hook HOST`: the host's payload on standard input, an answer on standard output, and always exit 0.

The host waits for this after every turn, so on that way it imports nothing that takes time.
"""

import json
import os
import sys

from ..jobs.launch import announce
from ..jobs.spool import reply_mark
from ..settings.environment import is_disabled

HOSTS = ("claude-code", "codex", "dsh", "pi")
PROBE = "DreamwardProbe"
_KINDS = {"SessionStart": "start", "Stop": "turn", "SessionEnd": "end", PROBE: "probe"}


def main() -> int:
    try:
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
        return {} if os.environ.get("DREAMWARD_WORKER") else _handle(host, _payload(sent))
    except Exception as error:
        from .trouble import explained

        os.write(2, (message := explained(error)).encode(errors="replace") + b"\n")
        return {"systemMessage": message}


def _payload(sent: bytes) -> dict[str, str]:
    """The fields that hold text. A host sends null for what it does not have."""
    try:
        payload = {key: value for key, value in json.loads(sent).items() if isinstance(value, str)}
        if os.path.isabs(payload["cwd"]):
            return payload
    except (ValueError, AttributeError, KeyError):
        pass
    raise _refusal("hook.bad_payload")


def _handle(host: str, payload: dict[str, str]) -> dict[str, object]:
    name = payload.get("hook_event_name", "")
    if name == "UserPromptSubmit" and payload.get("prompt", "").lstrip().startswith(("/", "$")):
        from ..transcripts.commands import OUR_COMMAND

        if command := OUR_COMMAND.match(payload["prompt"].strip()):
            from .commands import obey

            return obey(host, payload, command)
    if name not in _KINDS or is_disabled():
        return {}
    log = payload.get("transcript_path", "")
    log = log and os.path.join(payload["cwd"], os.path.expanduser(log))
    event: dict[str, object] = {
        "kind": _KINDS[name],
        "host": host,
        "conversation": payload.get("session_id", ""),
        "log": log,
        "size": os.path.getsize(log) if os.path.isfile(log) else None,
        "reply": reply_mark(reply) if (reply := payload.get("last_assistant_message")) else [],
        "is_read_only": payload.get("permission_mode") == "plan",
    }
    if name != "SessionStart":
        announce(payload["cwd"], event)
        return {}
    from .session import greet

    try:
        return greet(host, payload)
    finally:
        announce(payload["cwd"], event)  # afterwards, or the worker would compete with us for the processor


def _refusal(message: str, **values: object) -> Exception:
    from ..settings.errors import InputError
    from .trouble import speak_their_language

    speak_their_language()
    return InputError(message, **values)
