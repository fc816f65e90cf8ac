"""The folder in which hooks leave their events. An event says where a log is, and holds none of its text.

The hook imports this after every turn, so it imports nothing that takes time.
"""

import json
import os
import time
from zlib import crc32

from ..settings.environment import chosen_home

FRESH_NANOSECONDS = 2 * 10**9
REPLY_END = 40


def folder() -> str:
    return os.path.join(chosen_home(), "state", "spool")


def private_folder(name: str) -> str:
    path = os.path.join(chosen_home(), "state", name)
    if not os.path.isdir(path):
        for part in (chosen_home(), os.path.dirname(path), path):
            os.makedirs(part, 0o700, exist_ok=True)
    return path


def drop(cwd: str, event: dict[str, object]) -> bool:
    """Returns whether a worker must be started: one that an event has just started will find this one too."""
    spool, now = private_folder("spool"), time.time_ns()
    ending = f"-{crc32(os.fsencode(cwd)):08x}.json"
    name = f"{now:020}-{os.getpid()}{ending}"
    draft = os.path.join(spool, f"{name}.new")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(json.dumps(event | {"cwd": cwd, "time": now / 1e9}).encode())
    os.replace(draft, os.path.join(spool, name))
    return not any(f"{now - FRESH_NANOSECONDS:020}" < other < name for other in names() if other.endswith(ending))


def names() -> list[str]:
    """Oldest first."""
    try:
        return sorted(name for name in os.listdir(folder()) if name.endswith(".json"))
    except FileNotFoundError:
        return []


def reply_mark(reply: str, length: int = REPLY_END) -> list[int]:
    """Enough to tell whether a reply has reached the log: the length and the checksum of its end."""
    end = reply.strip()[-length:]
    return [len(end), crc32(end.encode(errors="replace"))]
