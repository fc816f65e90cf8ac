"""The kernel's wall under every command, and the decision whether there is a shell at all."""

import os
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from subprocess import SubprocessError

from ...policies.verdict import Denied
from ...settings import places
from ...settings.errors import InputError
from ...settings.messages import say
from ...settings.schema import Settings
from .job import Job, Wall

SYSTEM_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin", "/run/current-system/sw/bin")


def host_shell() -> str:
    """`bash`, standing for any POSIX shell, or `pwsh`."""
    chosen = places.variable("DREAMWARD_SHELL").strip()
    if not chosen:
        # pwsh exports PSModulePath to its children. Elsewhere than on Windows, nothing else does.
        is_pwsh = os.name == "nt" or "PSModulePath" in os.environ or os.environ.get("SHELL", "").endswith("pwsh")
        return "pwsh" if is_pwsh else "bash"
    name = chosen.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    if name not in ("pwsh", "powershell", "cmd", "bash", "sh", "zsh", "dash", "ksh", "fish"):
        raise InputError("tools.unknown_shell", name=chosen)
    return "pwsh" if name in ("pwsh", "powershell", "cmd") else "bash"


def shell_wall(settings: Settings) -> Wall:
    """The wall that the shell runs behind. Raises the reason if the shell is withdrawn."""
    if not settings.shell:
        raise Denied("shell.off")
    if host_shell() == "pwsh":
        raise Denied("shell.pwsh")
    wall = kernel_wall()
    if isinstance(wall, str):
        raise Denied("shell.no_wall", cause=wall)
    return wall


def find_program(name: str, untrusted: Sequence[Path] = ()) -> str | None:
    """A program's absolute path: the system's if there is one, and never one from the project or the memory."""
    for folder in (*SYSTEM_FOLDERS, *os.environ.get("PATH", "").split(os.pathsep)):
        path = Path(folder, name)
        if not (path.is_absolute() and os.path.isfile(path) and os.access(path, os.X_OK)):
            continue
        if folder in SYSTEM_FOLDERS or not any(p.is_relative_to(r) for r in untrusted for p in (path, path.resolve())):
            return str(path)
    return None


@cache
def kernel_wall() -> Wall | str:
    """This system's wall if a probe proves that it confines, or else why there is none."""
    try:
        if not (wall := _wall_of_this_system()):
            return say("shell.no_system")
        return wall if confines(wall) else say("shell.probe_failed")
    except (ImportError, OSError, RuntimeError, SubprocessError) as error:
        return str(error)


def _wall_of_this_system() -> Wall | None:
    if sys.platform == "linux":
        from . import landlock

        return landlock.make_wall()
    if sys.platform == "darwin":
        from . import seatbelt

        return seatbelt.make_wall()
    return None


def confines(wall: Wall) -> bool:
    """A granted read must work, and another read and a write must not."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        granted, other, new = (folder / name for name in ("granted", "other", "new"))
        granted.write_text("granted")
        other.write_text("other")
        outputs = []
        for program, *operands in (("cat", granted, other), ("touch", new)):
            argv = [find_program(str(program)) or str(program), *map(str, operands)]
            outputs.append(wall.spawn(Job(argv, folder, [granted], [folder]), None).communicate(timeout=10)[0])
        return outputs[0] == b"granted" and not new.exists()
