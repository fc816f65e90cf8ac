"""Wildcard patterns, as bash and as git read them. No pattern makes matching backtrack.

pathspec keeps the lists. Its own translation is not used: it backtracks, lacks `[[:digit:]]`, and lets a pattern for a
folder decide for all that is in it.
"""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import TypeAlias

from pathspec import PathSpec, Pattern

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_PIECE = re.compile(r"\\(.)|\[([!^]?+)(\]?+(?:\[:\w+:\]|\\.|[^]\\])*+)\]|(\*+)|(.)", re.DOTALL)
_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)


def bash_pattern(name: str) -> re.Pattern[str] | None:
    """For one name of a path. None if it has no wildcard."""
    pieces = _PIECE.findall(name)
    is_live = any(members or stars or other == "?" for _, _, members, stars, other in pieces)
    return re.compile(_name(pieces, for_git=False)) if is_live else None


class GitPattern(Pattern):
    """One line of a `.gitignore`. It judges only the entry named, which ends in `/` if it is a folder."""

    def __init__(self, line: str) -> None:
        text = line.rstrip(" ")
        text += " " * (text != line and (len(text) - len(text.rstrip("\\"))) % 2)
        super().__init__(None if text[:1] in ("", "#") else not text.startswith("!"))
        self._text = _as_bytes(text.removeprefix("!"))
        # Few paths hold a pattern's longest plain stretch, so most patterns of a long file are never compiled.
        self._stretch = max(re.split(r"[*?\\/]", self._text.partition("[")[0]), key=len)

    def match_file(self, file: str) -> re.Match[str] | None:
        file = _as_bytes(file)
        return self._regex.fullmatch(file) if self._stretch in file and self._regex else None

    @cached_property
    def _regex(self) -> re.Pattern[str] | None:
        """None if it is malformed: git then matches nothing."""
        body = self._text.removesuffix("/")
        names: list[list[tuple[str, ...]]] = [[]]
        for piece in _PIECE.finditer(body.removeprefix("/") if "/" in body else f"**/{body}"):
            if piece[5] in ("[", "\\") or not {name for name, _, _ in _MEMBER.findall(piece[3] or "")} <= {
                *_CLASSES,
                "",
            }:
                return None
            if "/" in (piece[1], piece[5]):
                names.append([])
            else:
                names[-1].append(piece.groups(""))
        runs = [""]
        for number, name in enumerate(names, start=1):
            is_deep = len(name) == 1 and len(name[0][3]) > 1
            runs += [""] * is_deep
            if number == len(names):
                runs[-1] += rf"(?=[^/]){_name(name)}/{'' if self._text.endswith('/') else '?'}"
            elif not is_deep:
                runs[-1] += f"(?>{_name(name)}/)"
        return re.compile(_joined(runs, "(?:[^/]++/)*"))


Patterns: TypeAlias = "PathSpec[GitPattern]"


def git_patterns(lines: Iterable[str]) -> Patterns:
    """The last line that matches decides."""
    return PathSpec([GitPattern(line) for line in lines], backend="simple")


def _as_bytes(text: str) -> str:
    """git's `?` stands for a byte."""
    return text if text.isascii() else os.fsencode(text).decode("latin-1")


def _name(pieces: Iterable[tuple[str, ...]], for_git: bool = True) -> str:
    runs = [""]
    for escaped, negation, members, stars, other in pieces:
        if stars:
            runs.append("")
        elif members:
            runs[-1] += _set(members, bool(negation), for_git)
        else:
            runs[-1] += "[^/]" if other == "?" else re.escape(escaped or other)
    return _joined(runs, "[^/]*")


def _joined(runs: list[str], gap: str) -> str:
    """Each gap but the last ends at the first place where the next run fits, and is never tried again."""
    return runs[0] + "".join(f"(?>{gap}?{run})" for run in runs[1:-1]) + (gap + runs[-1] if runs[1:] else "")


def _set(members: str, negated: bool, for_git: bool) -> str:
    inside = ""
    for name, low, high in _MEMBER.findall(members):
        if high and low <= high:
            inside += f"{re.escape(low)}-{re.escape(high)}"
        elif for_git or not high:  # of a range that runs backwards, git keeps the first character
            inside += _CLASSES.get(name, "") + re.escape(low)
    return f"(?!/)[{'^' * negated}/{inside}]"
