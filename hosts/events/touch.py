"""What follows a tool call: the instructions that its files bring in, and warnings on a memory that it wrote.

The host waits for this after each such call, so on the usual way it imports nothing that takes time.
"""

import os
import re

from ...recall.places import folders_down_to, holds_any
from ...recall.text import size_of
from . import Payload, ongoing

if ongoing.TYPE_CHECKING:
    from .ongoing import Record
    from .outlook import Outlook

MOST_WORDS = 200
_PATCHED = r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+)$"
_WORD = r"""(>>?\s*)?(?:"([^"]+)"|'([^']+)'|((?:\\.|[^\s;|&<>()"'\\])+))"""


def after_tool(payload: Payload, outlook: "Outlook") -> list[str]:
    """The texts for the model."""
    read, written = files_of(payload.tool, payload.arguments, payload.here or payload.cwd)
    texts = _warnings(written, outlook) if outlook["lint"] else []
    touched = [*read, *written] if outlook["writes_touch"] else read
    if new := [file for file in touched if _may_bring_more(file, payload.known, outlook["checkout"])]:
        from .session import session_of

        with session_of(payload) as session:
            texts.append(session.touch(new, payload.host.most_bytes - sum(map(size_of, texts))))
    return texts


def _warnings(written: list[str], outlook: "Outlook") -> list[str]:
    texts = []
    for folder, _ in outlook["folders"]:
        if paths := [os.path.relpath(file, folder) for file in written if file.startswith(folder + os.sep)]:
            from .guard import warnings_on

            texts.append(warnings_on(folder, paths))
    return texts


def files_of(tool: str, arguments: "Record", cwd: str) -> tuple[list[str], list[str]]:
    """The real paths of the files that a call read, and of those that it wrote."""
    texts = {key: value for key, value in arguments.items() if isinstance(value, str)}
    command = texts.get("command") or texts.get("cmd", "")
    if path := texts.get("file_path") or texts.get("notebook_path") or texts.get("path"):
        files = _real_files([path.removeprefix("@")], cwd)
        return (files, []) if tool.lower() == "read" or command == "view" else ([], files)
    if patched := re.findall(_PATCHED, command):
        return [], _real_files([name.strip() for name in patched], cwd)
    return _files_of_command(command, os.path.join(cwd, texts.get("workdir", "")))


def _files_of_command(command: str, cwd: str) -> tuple[list[str], list[str]]:
    """It counts as reading each file that it names, unless that follows a `>`."""
    if moved := re.match(rf"\s*cd\s+{_WORD}\s*(?:&&|;)", command):
        there = os.path.join(cwd, os.path.expanduser("".join(moved.groups("")[1:])))
        cwd = there if os.path.isdir(there) else cwd  # a host that follows its shell is there already
    read, written = [], []
    for redirection, *spellings in re.findall(_WORD, command)[:MOST_WORDS]:
        name = "".join(spellings).replace("\\ ", " ")
        if redirection:
            written.append(name)
        else:
            read.append(name)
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
    return any(_matches(file, base, patterns) for base, patterns in known["waiting"])


def _matches(file: str, base: str, patterns: list[str]) -> bool:
    top = os.path.join(base, "")
    path = file.removeprefix(top).replace(os.sep, "/")
    return file.startswith(top) and any(re.match(pattern, path) for pattern in patterns)
