"""Where a checkout keeps its git data. A `.git` file is believed only if the other side agrees."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

MAX_SMALL = 1024 * 1024

_NOT_READ = {"hooks", "modules", "worktrees", "lfs", "annex", "rr-cache"}
_SHARED = re.compile(r"graph|^packs$")  # in objects/info


def read_small(file: Path) -> str:
    """The text of one of git's small control files, cut just after `MAX_SMALL`. Nothing if it is no plain file."""
    with suppress(OSError):
        if os.path.isfile(file):
            with open(file, encoding="utf-8-sig", errors="replace", newline="") as opened:
                return opened.read(MAX_SMALL + 1).replace("\r\n", "\n")
    return ""


def git_folders(checkout: Path) -> list[Path]:
    """The checkout's git folder, followed in a worktree by the one it shares. Empty if there is no repository."""
    marker = checkout / ".git"
    if os.path.isdir(marker):
        return [marker] if os.path.isfile(marker / "HEAD") else []
    pointer = read_small(marker)
    if not pointer.startswith("gitdir:"):
        return []
    folder = _follow(checkout, pointer.removeprefix("gitdir:"))
    if not os.path.isfile(folder / "HEAD"):
        return []
    if back := read_small(folder / "gitdir"):
        is_worktree = _follow(folder, back) == marker and folder.parent.name == "worktrees"
        return [folder, folder.parent.parent] if is_worktree else []
    submodule = re.search(r"(?im)^[ \t]*worktree\s*=(.+)$", read_small(folder / "config"))
    return [folder] if submodule and _follow(folder, submodule[1]) == checkout else []


def holds_links(git_folder: Path) -> bool:
    """Whether a link could make git read, and quote in an error, a file that is not its own.

    Objects are left out: a local clone shares them, and git checks their form.
    """
    for top, folders, files in os.walk(git_folder):
        if top == str(git_folder):
            folders[:] = [name for name in folders if name not in _NOT_READ]
        elif top == str(git_folder / "objects"):
            folders[:] = [name for name in folders if name == "info"]
        for name in (*folders, *files):
            with suppress(FileNotFoundError):
                status = os.lstat(os.path.join(top, name))
                is_hard_link = stat.S_ISREG(status.st_mode) and status.st_nlink > 1 and not _SHARED.search(name)
                if is_hard_link or stat.S_ISLNK(status.st_mode):
                    return True
    return os.path.realpath(git_folder) != str(git_folder)


def _follow(start: Path, pointer: str) -> Path:
    return Path(os.path.realpath(start / pointer.strip().replace("\0", "")))
