"""The named patterns and word lists in `data/`, each read and compiled on first use."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).with_name("data")

_EDGE = r"(?!\B\w)"
_LATIN_PHRASE = re.compile(r"[A-Za-z']{2} [A-Za-z']{1,20} [A-Za-z']{2}")


def has_cjk(text: str) -> bool:
    return not text.isascii() and any("\u3040" <= c <= "\u9fff" or "\uac00" <= c <= "\ud7af" for c in text)


def size(text: str) -> int:
    """Length in Latin letters' worth: a Chinese character says about as much as three."""
    return len(text.encode(errors="replace"))


@cache
def table(file: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{file}.toml").read_text(encoding="utf-8"))


@cache
def words(file: str, name: str) -> frozenset[str]:
    """A list under `[words]`."""
    return frozenset(table(file)["words"][name].split())


@cache
def _compiled(file: str, name: str, script: str) -> re.Pattern[str] | None:
    """Patterns under `en` match whole words only."""
    body = "|".join(table(file)[name].get(script, []))
    if not body:
        return None
    return re.compile(f"{_EDGE}(?:{body}){_EDGE}" if script == "en" else body)


def _fold(text: str) -> str:
    """Lower case and plain apostrophes, with every character in its place."""
    return text.replace("İ", "I").replace("’", "'").lower()


@dataclass(frozen=True)
class Cue:
    """One table of a data file. Matches are on folded text; their positions hold for the original."""

    file: str
    name: str

    def search(self, text: str) -> re.Match[str] | None:
        folded = _fold(text)
        scripts = ["any", "en"]
        if has_cjk(text):
            scripts = ["any", "zh", "en"] if _LATIN_PHRASE.search(text) else ["any", "zh"]
        for script in scripts:
            pattern = _compiled(self.file, self.name, script)
            if pattern and (match := pattern.search(folded)):
                return match
        return None

    def __call__(self, text: str) -> bool:
        return self.search(text) is not None

    def after(self, text: str) -> str:
        """What follows the match, or all of `text` without one."""
        match = self.search(text)
        return text[match.end() :] if match else text
