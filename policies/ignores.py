"""What git would ignore in a project, worked out without running git."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from .repository import git_folders, read_small

_CASE_BLIND = sys.platform != "linux"


def compile_patterns(lines: list[str]) -> GitIgnoreSpec:
    """Like git, skip a malformed pattern and keep the others."""
    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return GitIgnoreSpec(patterns, backend="simple")


class Ignores:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._specs: dict[tuple[str, ...], GitIgnoreSpec] = {}

    def ignored(self, parts: tuple[str, ...], is_folder: bool) -> bool:
        """Whether a pattern ignores this very entry. The nearest `.gitignore` with an opinion decides."""
        for depth in reversed(range(len(parts))):
            path = "/".join(parts[depth:]) + ("/" if is_folder else "")
            opinion = self._spec(parts[:depth]).check_file(path.lower() if _CASE_BLIND else path).include
            if opinion is not None:
                return opinion
        return False

    def _spec(self, folder: tuple[str, ...]) -> GitIgnoreSpec:
        if folder not in self._specs:
            files = [*([] if folder else self._outer_files()), self._root.joinpath(*folder, ".gitignore")]
            text = "\n".join(map(read_small, files))
            self._specs[folder] = compile_patterns((text.lower() if _CASE_BLIND else text).splitlines())
        return self._specs[folder]

    def _outer_files(self) -> list[Path]:
        """The user's and the repository's own exclude files, weakest first."""
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
        common = git_folders(self._root)[-1:]
        configs = [settings / "config", Path(os.path.expanduser("~/.gitconfig")), *(f / "config" for f in common)]
        named = re.findall(r'(?im)^\s*excludesfile\s*=\s*"?([^"\r\n\0]+?)"?\s*$', "\n".join(map(read_small, configs)))
        return [
            settings / "ignore",
            *(self._root / os.path.expanduser(name) for name in named),
            *(folder / "info" / "exclude" for folder in common),
        ]
