"""Expanding wildcards as bash does, before anything is judged: a match may be named `-o`, or be a second operand."""

import os
import re
from pathlib import Path

from ..reads import Scope
from ..verdict import Denied
from ..wildcards import bash_pattern
from .quoting import Word

MAX_NAMES = 20_000


class Expander:
    """Expands the words of one command, and bounds the work for all of them together."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._seen = scope, 0

    def expand(self, word: Word, cwd: Path) -> list[str]:
        if not word.glob:
            return [word.text]
        found = [""]
        for depth, part in enumerate(word.glob.split("/")):
            starts = [f"{path}/" if depth else path for path in found]
            if pattern := bash_pattern(part):
                dots = part.startswith((".", "\\."))
                found = [
                    start + name
                    for start in starts
                    for name in self._names(start or ".", cwd)
                    if pattern.fullmatch(name) and (dots or not name.startswith("."))
                ]
            else:
                found = [start + re.sub(r"\\(.)", r"\1", part, flags=re.DOTALL) for start in starts]
        return sorted(path for path in found if os.path.lexists(os.path.join(cwd, path))) or [word.text]

    def _names(self, folder: str, cwd: Path) -> list[str]:
        """Even for `echo`, only folders that may be listed are looked into."""
        if os.path.isfile(os.path.join(cwd, folder.rstrip("/"))):
            return []
        try:
            names = os.listdir(self._scope.name(folder, cwd))
        except OSError:
            names = []
        self._seen += len(names) + 10
        if self._seen > MAX_NAMES:
            raise Denied("read.too_many", limit=MAX_NAMES)
        return names
