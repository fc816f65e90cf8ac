"""What follows a tool call: the instructions that its files bring in, and warnings on a memory that it wrote.

The host waits for this after each such call, so on the usual way it imports nothing that takes time.
"""

import os
import re

from ...recall.places import folders_down_to, holds_any
from ...recall.text import size_of
from . import ongoing

if ongoing.TYPE_CHECKING:
    from .ongoing import Record

MOST_WORDS = 200
_PATCHED = r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+)$"
_WORD = r"""(>>?\s*)?(?:"([^"]+)"|'([^']+)'|((?:\\.|[^\s;|&<>()"'\\])+))"""


def after_tool(host: str, payload: dict[str, str], arguments: "Record") -> dict[str, object]:
    read, written = files_of(payload.get("tool_name", ""), arguments, payload.get("here", payload["cwd"]))
    if not read and not written:
        return {}
    outlook, known = ongoing.outlook_for(payload), ongoing.load(ongoing.conversation_file(payload))
    texts = []
    for folder, _ in outlook["folders"] if outlook["lint"] else ():
        if paths := [os.path.relpath(file, folder) for file in written if file.startswith(folder + os.sep)]:
            from .guard import warnings_on

            texts.append(warnings_on(folder, paths))
    touched = [*read, *written] if outlook["writes_touch"] else read
    if new := [file for file in touched if _may_bring_more(file, known, outlook["checkout"])]:
        from .session import session_of

        with session_of(host, payload) as session:
            texts.append(session.touch(new, ongoing.room_in(host) - sum(map(size_of, texts))))
    return ongoing.answer("PostToolUse", texts)


def files_of(tool: str, arguments: "Record", cwd: str) -> tuple[list[str], list[str]]:
    """The real paths of the files that a call read, and of those that it wrote. A command reads each that it names."""
    texts = {key: value for key, value in arguments.items() if isinstance(value, str)}
    command = texts.get("command") or texts.get("cmd", "")
    read, written = list[str](), [name.strip() for name in re.findall(_PATCHED, command)]
    if path := texts.get("file_path") or texts.get("notebook_path") or texts.get("path"):
        (read if tool.lower() == "read" or command == "view" else written).append(path.removeprefix("@"))
    elif not written:
        cwd = os.path.join(cwd, texts.get("workdir", ""))
        if moved := re.match(rf"\s*cd\s+{_WORD}\s*(?:&&|;)", command):
            there = os.path.join(cwd, os.path.expanduser("".join(moved.groups("")[1:])))
            cwd = there if os.path.isdir(there) else cwd  # a host that follows its shell is there already
        for redirection, *spellings in re.findall(_WORD, command)[:MOST_WORDS]:
            (written if redirection else read).append("".join(spellings).replace("\\ ", " "))
    return _real_files(read, cwd), _real_files(written, cwd)


def _real_files(names: list[str], cwd: str) -> list[str]:
    paths = (os.path.join(cwd, os.path.expanduser(name)) for name in names if "\0" not in name)
    return list(dict.fromkeys(os.path.realpath(path) for path in paths if os.path.isfile(path)))


def _may_bring_more(file: str, known: "Record", checkout: str) -> bool:
    if not known:
        return True
    if file in known["touched"]:
        return False
    if any(folder not in known["folders"] and holds_any(folder) for folder in folders_down_to(file, checkout)):
        return True
    return any(
        file.startswith(top := os.path.join(base, "")) and re.match(pattern, file[len(top) :].replace(os.sep, "/"))
        for base, patterns in known["waiting"]
        for pattern in patterns
    )
