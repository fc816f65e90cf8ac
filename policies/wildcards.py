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
_PIECE = re.compile(
    r"""  \\(?P<escaped>.)
        | \[ (?P<negation>[!^]?+) (?P<members> \]?+ (?:\[:\w+:\]|\\.|[^]\\])*+ ) \]
        | (?P<stars>\*+)
        | (?P<other>.)""",
    re.DOTALL | re.VERBOSE,
)
_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)  # a class, a character or a range

_Piece = re.Match[str]


def bash_pattern(name: str) -> re.Pattern[str] | None:
    """For one name of a path. None if it has no wildcard."""
    pieces = list(_PIECE.finditer(name))
    is_live = any(piece["members"] or piece["stars"] or piece["other"] == "?" for piece in pieces)
    return re.compile(_name(pieces, for_git=False)) if is_live else None


class GitPattern(Pattern):
    """One line of a `.gitignore`. It judges only the entry named, which ends in `/` if it is a folder."""

    def __init__(self, line: str) -> None:
        text = line.rstrip(" ")
        backslashes = len(text) - len(text.rstrip("\\"))
        if text != line and backslashes % 2:  # the first of the spaces was escaped
            text += " "
        is_comment = not text or text.startswith("#")
        super().__init__(None if is_comment else not text.startswith("!"))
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
        names: list[list[_Piece]] = [[]]
        for piece in _PIECE.finditer(body.removeprefix("/") if "/" in body else f"**/{body}"):
            if _is_malformed(piece):
                return None
            if "/" in (piece["escaped"], piece["other"]):
                names.append([])
            else:
                names[-1].append(piece)
        *folders, last = names
        runs = [""]
        for name in folders:
            if _is_globstar(name):
                runs.append("")
            else:
                runs[-1] += f"(?>{_name(name)}/)"
        if _is_globstar(last):
            runs.append("")
        runs[-1] += "(?=[^/])" + _name(last) + ("/" if self._text.endswith("/") else "/?")
        return re.compile(_joined(runs, gap="(?:[^/]++/)*"))


Patterns: TypeAlias = "PathSpec[GitPattern]"


def git_patterns(lines: Iterable[str]) -> Patterns:
    """The last line that matches decides."""
    return PathSpec([GitPattern(line) for line in lines], backend="simple")


def expand_braces(glob: str) -> list[str]:
    """`*.{py,pyi}` as two patterns. Many braces are not all expanded, which bounds the work."""
    start, brace, rest = glob.partition("{")
    choices, closed, end = rest.partition("}")
    if not (brace and closed):
        return [glob]
    ends = expand_braces(end) if glob.count("{") < 8 else [end]
    return [start + choice + tail for choice in choices.split(",") for tail in ends][:100]


def _as_bytes(text: str) -> str:
    """git's `?` stands for a byte."""
    return text if text.isascii() else os.fsencode(text).decode("latin-1")


def _is_malformed(piece: _Piece) -> bool:
    """An open bracket, a backslash at the end, or a class that does not exist."""
    classes = [name for name, _, _ in _MEMBER.findall(piece["members"] or "") if name]
    return piece["other"] in ("[", "\\") or any(name not in _CLASSES for name in classes)


def _is_globstar(name: list[_Piece]) -> bool:
    return len(name) == 1 and name[0][0].startswith("**")


def _name(pieces: Iterable[_Piece], for_git: bool = True) -> str:
    runs = [""]
    for piece in pieces:
        if piece["stars"]:
            runs.append("")
        elif piece["members"]:
            runs[-1] += _set(piece["members"], bool(piece["negation"]), for_git)
        elif piece["other"] == "?":
            runs[-1] += "[^/]"
        else:
            runs[-1] += re.escape(piece["escaped"] or piece["other"] or "")
    return _joined(runs, gap="[^/]*")


def _joined(runs: list[str], gap: str) -> str:
    """Each gap but the last ends at the first place where the next run fits, and is never tried again."""
    if len(runs) == 1:
        return runs[0]
    first, *middle, last = runs
    return first + "".join(f"(?>{gap}?{run})" for run in middle) + gap + last


def _set(members: str, negated: bool, for_git: bool) -> str:
    inside = "^/" if negated else "/"  # the slash keeps the set from being empty, and is ruled out in front
    for name, low, high in _MEMBER.findall(members):
        if high and low <= high:
            inside += f"{re.escape(low)}-{re.escape(high)}"
        elif for_git or not high:  # of a range that runs backwards, git keeps the first character
            inside += _CLASSES.get(name, "") + re.escape(low)
    return f"(?!/)[{inside}]"
