"""The first pass over a command: quotes are resolved here, and everything that a shell would expand is refused.

bashlex misses some substitutions, unquotes wrongly and hangs on some input. So it never sees the command itself, only
a skeleton in which each quoted character, and each outside ASCII, is an underscore.
"""

import re
import unicodedata
from dataclasses import dataclass
from itertools import repeat

from ..verdict import Denied
from ..writes import UNSEEN_CATEGORIES

MAX_LENGTH = 4096

_PLAIN = re.compile(r"""[^'"\\`$#()]+""")
_TILDE = re.compile(r"~|\w+\+?=(.*[:=])?~")  # bash also expands it in a word that looks like an assignment
_BREAKS = " \t\n;&|<>"
_LITERAL_AFTER_DOLLAR = ("", " ", "\t", "\n", ";", "|", "&", "/", ")", ".", ",", ":", "=", "%", "^", "+", "]")

_Cell = tuple[str, bool]
"""A character of the command, and whether it was quoted. A quote mark leaves an empty cell, so `''` is a word."""


@dataclass(frozen=True)
class Word:
    text: str
    glob: str
    """The same word with each quoted character behind a backslash, or nothing if it has no live wildcard."""


@dataclass(frozen=True)
class Scanned:
    skeleton: str
    cells: list[_Cell]
    """One for each character of the skeleton."""

    def word(self, start: int, end: int) -> Word:
        cells, shape = self.cells[start:end], self.skeleton[start:end]
        text = "".join([character for character, _ in cells])
        if _TILDE.match(shape):
            raise Denied("shell.tilde")
        in_braces = shape.partition("{")[2].rpartition("}")[0]
        if "," in in_braces or ".." in in_braces:
            raise Denied("shell.braces", word=text)
        if "*" in shape or "?" in shape or "]" in shape.partition("[")[2]:
            return Word(text, "".join(f"\\{c}" if quoted and c not in ("", "/") else c for c, quoted in cells))
        return Word(text, "")


def scan(command: str) -> Scanned:
    if len(command) > MAX_LENGTH:
        raise Denied("shell.too_long", limit=MAX_LENGTH)
    for character in set(command) - {"\n", "\t"}:
        if unicodedata.category(character) in UNSEEN_CATEGORIES:
            raise Denied("shell.control", code=f"U+{ord(character):04X}")
    cells = _cells(command)
    skeleton = "".join(["_" if quoted or not character.isascii() else character for character, quoted in cells])
    if "<<" in skeleton:
        raise Denied("shell.redirection", text="<<")
    return Scanned(_one_line(skeleton), cells)


def _cells(command: str) -> list[_Cell]:
    cells: list[_Cell] = []
    quote, position = "", 0
    while position < len(command):
        if not quote and (plain := _PLAIN.match(command, position)):
            cells += zip(plain[0], repeat(False))
            position = plain.end()
            continue
        character, following = command[position], command[position + 1 : position + 2]
        position += 1
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
            cells.append(("", True))
        elif quote == "'":
            cells.append((character, True))
        elif character == "\\" and (not quote or following in '$`"\\\n'):
            if not following:
                raise Denied("shell.unclosed")
            if following != "\n":  # which only joins two lines
                cells.append((following, True))
            position += 1
        elif character == "`" or (character == "$" and not _is_literal_dollar(command[position : position + 2], quote)):
            raise Denied("shell.substitution")
        elif quote or character == "$":
            cells.append((character, True))
        elif character == "#" and _starts_a_word(cells):
            position += len(command[position:].partition("\n")[0])
        elif character in "()":
            raise Denied("shell.compound")
        else:
            cells.append((character, False))
    if quote:
        raise Denied("shell.unclosed")
    return cells


def _starts_a_word(cells: list[_Cell]) -> bool:
    previous, was_quoted = cells[-1] if cells else (" ", False)
    return not was_quoted and previous in _BREAKS


def _is_literal_dollar(after: str, quote: str) -> bool:
    """As in `grep "end$"`. Whatever could start an expansion is not."""
    return after[:1] in _LITERAL_AFTER_DOLLAR or (quote == '"' and (after[:1] == '"' or after == "\\|"))


def _one_line(skeleton: str) -> str:
    """A line break is a `;`, unless no command has ended before it. The length stays the same."""
    lines = []
    for line in skeleton.replace("\t", " ").split("\n"):
        ended = bool(line.strip()) and line.rstrip()[-1] not in ";&|"
        lines.append(line + (";" if ended else " "))
    return "".join(lines)[:-1]
