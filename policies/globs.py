"""Expanding wildcards as bash does, before anything is judged: a match may be named `-o`, or be a second operand."""

import os
import re
import string
from pathlib import Path

from .quoting import Word
from .reads import Scope
from .verdict import Denied

MAX_NAMES = 20_000

_CLASSES = {
    "alpha": string.ascii_letters,
    "digit": string.digits,
    "alnum": string.ascii_letters + string.digits,
    "upper": string.ascii_uppercase,
    "lower": string.ascii_lowercase,
}
_PIECE = re.compile(r"\\(.)|\[([!^]?+)(\]?+(?:\[:\w+:\]|\\.|[^]\\])*+)\]|(\*+)|(.)", re.DOTALL)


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
            if pattern := _pattern(part):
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


def _pattern(part: str) -> re.Pattern[str] | None:
    """None if the part has no wildcard. Each `*` but the last takes the first match, so nothing backtracks."""
    runs, live = [""], False
    for escaped, negation, members, stars, other in _PIECE.findall(part):
        live |= bool(members or stars or other == "?")
        if stars:
            runs.append("")
        elif members:
            runs[-1] += _set(members, bool(negation))
        else:
            runs[-1] += "." if other == "?" else re.escape(escaped or other)
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return re.compile(runs[0] + middle + (f".*{runs[-1]}" if runs[1:] else ""), re.DOTALL) if live else None


def _set(members: str, negated: bool) -> str:
    inside = ""
    for name, low, high in re.findall(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", members, re.DOTALL):
        if name or not high:
            inside += re.escape(_CLASSES.get(name, "") + low)
        elif low <= high:
            inside += f"{re.escape(low)}-{re.escape(high)}"
    return f"[{'^' * negated}/{inside}]"
