"""Where settings and state live."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from .environment import chosen_home
from .hosts import HOSTS, Host

REPOSITORY_SETTINGS = ".dreamward.toml"

_apart: ContextVar[tuple[Path, Path] | None] = ContextVar("apart", default=None)
_stand_in: ContextVar[Path | None] = ContextVar("stand_in", default=None)


def home() -> Path:
    """The folder of the user's settings, our state and our own memories."""
    return found[0] if (found := _apart.get()) else real(chosen_home())


@contextmanager
def apart(folder: Path, root: Path) -> Iterator[None]:
    """Work for an application's end user, whose home is `folder`, among others in `root`. Both are real paths."""
    token = _apart.set((folder, root))
    try:
        yield
    finally:
        _apart.reset(token)


def is_apart() -> bool:
    """If so, the settings, variables and memories of whoever runs this process are left alone."""
    return _apart.get() is not None


def closed_folders() -> set[Path]:
    """No helper reads these as part of a project."""
    return {*(_apart.get() or ()), real(chosen_home()), real(claude_home())}


def variable(name: str) -> str:
    """One of our own environment variables."""
    return "" if is_apart() else os.environ.get(name, "")


def home_of(host: Host) -> Path:
    return moved_by(host.home_variable, host.home)


def claude_home() -> Path:
    """Its memory, instructions and skills serve every host."""
    return home_of(HOSTS["claude-code"])


def claude_state() -> Path:
    return moved_by(HOSTS["claude-code"].home_variable, "~") / ".claude.json"


def moved_by(variable: str, usual: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or usual)))


def user_settings() -> Path:
    return home() / "settings.toml"


def admin_settings() -> Path:
    """No environment variable moves this file, or a user could step out from under it."""
    folders = {"darwin": "/Library/Application Support/dreamward", "win32": r"C:\Program Files\dreamward"}
    return Path(folders.get(sys.platform, "/etc/dreamward"), "settings.toml")


def real(path: str | Path) -> Path:
    """A path that the person gave, with `~` and links resolved."""
    return Path(os.path.realpath(os.path.expanduser(path)))


@contextmanager
def standing_in(folder: Path) -> Iterator[None]:
    """Keep state in `folder`, for a command that only looks at a home which it cannot write."""
    token = _stand_in.set(folder)
    try:
        yield
    finally:
        _stand_in.reset(token)


def private_folder(*parts: str) -> Path:
    """Make a folder under `home()` that only its owner can enter."""
    folder = _stand_in.get() or home()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for part in parts:
        folder /= part
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
