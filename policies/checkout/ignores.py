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
        for depth in reversed(range(len(parts))):
            if (folder := parts[:depth]) not in self._opinions:
                self._opinions[folder] = self._read(self._root.joinpath(*folder))
            opinion = self._opinions[folder](self._fold("/".join(parts[depth:]) + "/" * is_folder))
            if opinion is not None:
                return opinion
        return False

    def _read(self, folder: Path) -> _Opinion:
        """A folder's rules, weakest first. A checkout inside the project brings its own exclude files."""
        files = [folder / ".gitignore"] * (not os.path.islink(folder / ".gitignore"))
        if (common := git_folders(folder)[-1:]) or folder == self._root:
            settings = self._settings if folder == self._root else git_settings(folder)
            users = os.path.expanduser(settings.get("core.excludesfile", user_folder() / "ignore"))
            files = [folder / users, *(one / "info" / "exclude" for one in common), *files]
        text = "\n".join(map(read_small, files))
        if len(text) > MAX_SMALL:  # rules that are not read whole could hide anything
            return lambda _: True
        patterns = git_patterns(self._fold(text).split("\n"))
        return lambda path: patterns.check_file(path).include
