"""What git would ignore in a project, worked out without running git."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from ..wildcards import git_patterns
from .git_config import git_settings, user_folder
from .repository import MAX_SMALL, git_folders, read_small

_Opinion = Callable[[str], bool | None]


class Ignores:
    """`root` is the top of the checkout, or of a project that is in none."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._settings = git_settings(root)
        ignore_case = self._settings.get("core.ignorecase", "false" if sys.platform == "linux" else "true")
        self._fold = str if ignore_case.lower() in ("false", "no", "off", "0", "") else str.lower
        self._opinions: dict[tuple[str, ...], _Opinion] = {}

    def ignored(self, parts: tuple[str, ...], is_folder: bool) -> bool:
        """Whether a pattern ignores this very entry. The nearest `.gitignore` with an opinion decides."""
        ending = "/" if is_folder else ""
        for depth in reversed(range(len(parts))):
            folder = parts[:depth]
            if folder not in self._opinions:
                self._opinions[folder] = self._read(self._root.joinpath(*folder))
            opinion = self._opinions[folder](self._fold("/".join(parts[depth:]) + ending))
            if opinion is not None:
                return opinion
        return False

    def _read(self, folder: Path) -> _Opinion:
        """A folder's rules, weakest first. A checkout inside the project brings its own exclude files."""
        files, git = [], git_folders(folder)
        if git or folder == self._root:
            settings = self._settings if folder == self._root else git_settings(folder)
            files.append(folder / os.path.expanduser(settings.get("core.excludesfile", user_folder() / "ignore")))
        if git:
            files.append(git[-1] / "info" / "exclude")
        if not os.path.islink(folder / ".gitignore"):
            files.append(folder / ".gitignore")
        text = "\n".join(map(read_small, files))
        if len(text) > MAX_SMALL:  # rules that are not read whole could hide anything
            return lambda _: True
        patterns = git_patterns(self._fold(text).split("\n"))
        return lambda path: patterns.check_file(path).include
