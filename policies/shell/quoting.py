"""The first pass over a command: quotes are resolved here, and everything that a shell would expand is refused.

bashlex misses some substitutions, unquotes wrongly and hangs on some input. So it never sees the command itself, only
a skeleton in which each quoted character is an underscore.
"""

import re
import unicodedata
from dataclasses import dataclass
from itertools import repeat

from ..verdict import Denied

MAX_LENGTH = 4096

_PLAIN = re.compile(r"""[^'"\\`$#()]+""")
_BREAKS = " \t\n;&|<>"
_LITERAL_AFTER_DOLLAR = ("", " ", "\t", "\n", ";", "|", "&", "/", ")", ".", ",", ":", "=", "%", "^", "+", "]")


@dataclass(frozen=True)
class Word:
    text: str
    glob: str
    """The same word with each quoted character behind a backslash, or nothing if it has no live wildcard."""


@dataclass(frozen=True)
class Scanned:
    skeleton: str
    cells: list[tuple[str, bool]]
    """For each character of the skeleton: what it stands for, and whether that was quoted."""

    def word(self, start: int, end: int) -> Word:
        cells = self.cells[start:end]
        text, shape = "".join([character for character, _ in cells]), self.skeleton[start:end]
        if "~" in shape and re.match(r"~|\w+\+?=(.*[:=])?~", shape):
            raise Denied("shell.tilde")
        if (
            "{" in shape
            and "}" in (rest := shape[shape.index("{") :])
            and re.search(r",|\.\.", rest.rpartition("}")[0])
        ):
            raise Denied("shell.braces", word=text)
        if "*" not in shape and "?" not in shape and "]" not in shape.partition("[")[2]:
            return Word(text, "")
        return Word(text, "".join(f"\\{c}" if quoted and c and c != "/" else c for c, quoted in cells))


def scan(command: str) -> Scanned:
    if len(command) > MAX_LENGTH:
        raise Denied("shell.too_long", limit=MAX_LENGTH)
    for character in set(command) - {"\n", "\t"}:
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp"):
            raise Denied("shell.control", code=f"U+{ord(character):04X}")
    cells: list[tuple[str, bool]] = []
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
            cells += [(following, True)] * (following != "\n")
            position += 1
        elif character == "`" or (character == "$" and not _is_literal_dollar(command[position : position + 2], quote)):
            raise Denied("shell.substitution")
        elif quote or character == "$":
            cells.append((character, True))
        elif character == "#" and (not cells or (not cells[-1][1] and cells[-1][0] in _BREAKS)):
            position = end if (end := command.find("\n", position)) >= 0 else len(command)
        elif character in "()":
            raise Denied("shell.compound")
        else:
            cells.append((character, False))
    if quote:
        raise Denied("shell.unclosed")
    skeleton = "".join(["_" if quoted else "x" if character > "~" else character for character, quoted in cells])
    if "<<" in skeleton:
        raise Denied("shell.redirection", text="<<")
    return Scanned(_one_line(skeleton), cells)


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
