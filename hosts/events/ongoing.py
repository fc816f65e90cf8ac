"""What the hook keeps between calls, so that most prompts and tool calls need no heavy import.

The records hold no text of a memory or a conversation.
"""

import json
import os
from zlib import crc32

from ...jobs.spool import private_folder
from ...settings.environment import chosen_home

TYPE_CHECKING = False  # `typing` itself takes time
if TYPE_CHECKING:
    from typing import Any

    from . import Payload
    from .outlook import Outlook

    Record = dict[str, Any]

_VARIABLES = ("CLAUDE_CONFIG_DIR", "HOME", "LANG", "LC_ALL", "LC_MESSAGES")
"""They move the memory folder, or choose the language."""


def file_of(kind: str, *names: str) -> str:
    name = "\0".join(names).encode(errors="replace")
    return os.path.join(chosen_home(), "state", "hook", f"{kind}-{crc32(name):08x}{crc32(name[::-1]):08x}.json")


def conversation_file(conversation: str, subagent: str = "") -> str:
    """A subagent has a context of its own, under its parent's session id."""
    return file_of("conversation", conversation, subagent)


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


def has_changed(stamps: dict[str, list[int]]) -> bool:
    return any(stamp_of(path) != stamp for path, stamp in stamps.items())


def outlook_for(payload: "Payload") -> "Outlook":
    """It is made again when a file that it rests on has changed. Another copy of dreamward keeps its own."""
    names = [__file__, payload.cwd, payload.agent_type, *(os.environ.get(name, "") for name in _VARIABLES)]
    file = file_of("outlook", *names)
    kept = load(file)
    if kept.get("names") != names or has_changed(kept["stamps"]):
        from .outlook import stamped_outlook

        kept = {"names": names, **stamped_outlook(payload.cwd, payload.agent_type)}
        save(file, kept)
    outlook: Outlook = kept["outlook"]
    return outlook


def is_paused(payload: "Payload", outlook: "Outlook") -> bool:
    return outlook["is_paused"] or payload.conversation in outlook["paused_conversations"]
