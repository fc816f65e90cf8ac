"""Finding text in a memory file that tries to steer whoever reads it. A hint for a person: nothing is refused on it."""

import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

_FORMATTING = re.compile(r"[*`\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]")
_REACH = 40  # how far back a negation counts


@dataclass(frozen=True)
class Instruction:
    kind: str
    line: int


def find_instructions(text: str) -> list[Instruction]:
    """Instruction-like text, once for each kind and line, in order. Lines count from 1."""
    plain = _FORMATTING.sub("", unicodedata.normalize("NFKC", text))
    found = {*_matches(TABLE["hidden"], text), *_matches(TABLE["rule"], plain)}
    return sorted(found, key=lambda instruction: (instruction.line, instruction.kind))


def _matches(rules: list[dict[str, str]], text: str) -> Iterator[Instruction]:
    breaks = [newline.start() for newline in re.finditer("\n", text)]
    negation = _compiled(r"<<negation>>\Z")
    for rule in rules:
        for match in _compiled(rule["pattern"]).finditer(text):
            if not (rule.get("unless_negated") and negation.search(text, match.start() - _REACH, match.start())):
                yield Instruction(rule["kind"], bisect_left(breaks, match.start()) + 1)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = re.sub(r"<<(\w+)>>", lambda term: f"(?:{TABLE['terms'][term[1]]})", pattern)
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.MULTILINE | re.ASCII)
