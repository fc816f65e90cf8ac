"""Where a checkout keeps its git data. A `.git` file is believed only if the other side agrees."""

import os
import re
from pathlib import Path


def read_small(file: Path) -> str:
    """The text of one of git's small control files, or nothing if it is missing or no plain file."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    except OSError:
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
    submodule = re.search(r"(?im)^\s*worktree\s*=(.+)$", read_small(folder / "config"))
    return [folder] if submodule and _follow(folder, submodule[1]) == checkout else []


def _follow(start: Path, pointer: str) -> Path:
    return Path(os.path.realpath(start / pointer.strip().replace("\0", "")))
