"""The hook's program, and the line that calls it in any shell that a host may use."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from ...settings.errors import DreamwardError
from ...settings.hosts import HOSTS

NAME = "dreamward-hook"
_LEADS: tuple[list[str], ...] = ([], ["env"], ["nice", "-n0"], ["cmd", "/c"])
"""What `handler` may put before the program."""


def find_hook() -> Path:
    """The one beside the program that was called. Links are not resolved: an upgrade changes where they lead."""
    folders = [sysconfig.get_path("scripts")]
    if Path(sys.argv[0]).stem == "dreamward":
        folders.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])))
    found = shutil.which(NAME, path=os.pathsep.join(folders)) or shutil.which(NAME)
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
    if not isinstance(entry, dict) or not isinstance(entry.get("command"), str):
        return None
    try:
        words = [entry["command"], host] if entry.get("args") == [host] else shlex.split(entry["command"])
        *lead, program, argument = words
    except ValueError:
        return None
    is_ours = lead in _LEADS and argument == host and re.search(rf"(?i)(?:^|[/\\]){NAME}(?:\.exe)?$", program)
    return Path(program) if is_ours else None
