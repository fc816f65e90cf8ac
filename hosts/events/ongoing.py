"""What the hook keeps between calls, so that most prompts and tool calls need no heavy import.

Both kinds of record are derived, and hold no text of a memory or a conversation.
"""

import json
import os
from zlib import crc32

from ...jobs.spool import private_folder
from ...settings.environment import chosen_home

TYPE_CHECKING = False  # `typing` itself takes time
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

LIMITED = ("claude-code", "codex")
MOST_BYTES = 10_000
"""Those hosts cut an answer that is longer."""
_VARIABLES = ("CLAUDE_CONFIG_DIR", "HOME", "LANG", "LC_ALL", "LC_MESSAGES")


def room_in(host: str) -> float:
    return MOST_BYTES if host in LIMITED else float("inf")


def file_of(kind: str, *names: str) -> str:
    name = "\0".join(names).encode(errors="replace")
    return os.path.join(chosen_home(), "state", "hook", f"{kind}-{crc32(name):08x}{crc32(name[::-1]):08x}.json")


def conversation_file(payload: dict[str, str]) -> str:
    """A subagent has a context of its own, under its parent's session id."""
    return file_of("conversation", payload.get("session_id", ""), payload.get("agent_id", ""))


def pin(payload: dict[str, str]) -> None:
    """Claude Code's `cwd` follows its shell. A `cd` down the tree changes `here`, and leaves the project as it was."""
    launched = load(conversation_file(payload)).get("launched") if payload.get("session_id") else None
    if launched and os.path.realpath(payload["cwd"]).startswith(os.path.join(launched, "")):
        payload["here"], payload["cwd"] = payload["cwd"], launched


def load(file: str) -> "Record":
    try:
        with open(file, "rb") as stream:
            return dict(json.load(stream))
    except (OSError, ValueError):
        return {}


def save(file: str, record: "Record") -> None:
    private_folder("hook")
    draft = f"{file}.{os.getpid()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
        stream.write(json.dumps(record).encode())
    os.replace(draft, file)


def stamp_of(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size, status.st_ino]


def outlook_for(payload: dict[str, str]) -> "Record":
    """What the settings and pauses come to in a folder. It is made again when a file that it rests on has changed."""
    names = [payload["cwd"], payload.get("agent_type", ""), *(os.environ.get(name, "") for name in _VARIABLES)]
    file = file_of("outlook", *names)
    outlook = load(file)
    if outlook.get("names") != names or any(stamp_of(path) != stamp for path, stamp in outlook["stamps"].items()):
        from .outlook import make_outlook

        save(file, outlook := make_outlook(payload) | {"names": names})
    return outlook


def is_paused(outlook: "Record", payload: dict[str, str]) -> bool:
    return bool(outlook["is_paused"]) or payload.get("session_id") in outlook["paused_conversations"]


def compact_at(payload: dict[str, str]) -> float | None:
    """How full, in percent, a plugin lets the conversation's context get. 0 means now, and is given once."""
    chosen = load(file := file_of("compaction", payload.get("session_id", "")))
    if chosen.get("now"):
        save(file, chosen | {"now": False})
        return 0
    return chosen.get("percent", outlook_for(payload)["compact_at"]) or None


def joined(first: "Record", event: str, text: str) -> dict[str, object]:
    """An answer with more text for the model."""
    texts = [first.get("hookSpecificOutput", {}).get("additionalContext", ""), text]
    return answer(event, texts, first.get("systemMessage", ""))


def answer(event: str, texts: list[str], message: str = "") -> dict[str, object]:
    """`texts` are for the model, and `message` for the person."""
    text = "\n\n".join(filter(None, texts))
    given: dict[str, object] = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    return (given if text else {}) | ({"systemMessage": message} if message else {})
