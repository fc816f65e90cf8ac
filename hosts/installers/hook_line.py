"""The hook's program, and the line that calls it in any shell that a host may use."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...settings.errors import DreamwardError
from ...settings.hosts import HOSTS

NAME = "dreamward-hook"


def find_hook() -> Path:
    """The one beside the program that was called. Links are not resolved: an upgrade changes where they lead."""
    called = [os.path.dirname(os.path.abspath(sys.argv[0]))] * (Path(sys.argv[0]).stem == "dreamward")
    found = shutil.which(NAME, path=os.pathsep.join([*called, sysconfig.get_path("scripts")])) or shutil.which(NAME)
    if not found:
        raise DreamwardError("install.no_hook")
    return Path(found).absolute()


def handler(hook: Path, host: str, is_windows: bool = sys.platform == "win32") -> dict[str, Any]:
    """PowerShell takes a line that starts with a quote for mere text, so a quoted path follows a program."""
    path = hook.as_posix()
    if re.fullmatch(r"[\w./:+-]+", path):
        return {"type": "command", "command": f"{path} {host}"}
    if is_windows and HOSTS[host].takes_hook_arguments:
        return {"type": "command", "command": path, "args": [host]}
    if is_windows:
        return {"type": "command", "command": f'cmd /c "{hook}" {host}'}
    quoted = f'"{path}"' if "'" in path and not re.search(r'["$`\\]', path) else shlex.quote(path)
    # `env` would take a path with an equals sign for a variable.
    return {"type": "command", "command": f"{'nice -n0' if '=' in path else 'env'} {quoted} {host}"}


def hook_of(entry: object, host: str) -> Path | None:
    """The program, if the entry is one of ours. A longer line in which the person calls it is theirs."""
    line = entry.get("command") if isinstance(entry, dict) else None
    if not isinstance(entry, dict) or not isinstance(line, str):
        return None
    with suppress(ValueError):
        words = [line, host] if entry.get("args") == [host] else shlex.split(line)
        if len(words) > 1 and words[:-2] in ([], ["env"], ["nice", "-n0"], ["cmd", "/c"]) and words[-1] == host:
            return Path(words[-2]) if re.search(rf"(?i)(?:^|[/\\]){NAME}(?:\.exe)?$", words[-2]) else None
    return None
