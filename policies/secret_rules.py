"""Running the rules of `secrets.toml`, whose header explains their fields."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .secret_values import qualifies

_TABLE = tomllib.loads(Path(__file__).with_name("secrets.toml").read_text(encoding="utf-8"))
_LONG = 200  # patterns stop reading a value here, which keeps the work for one keyword bounded
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "『": "』", "*": "*", "(": ")"}


@dataclass(frozen=True)
class Rule:
    kind: str
    starts: Sequence[str]
    pattern: str
    finds: Sequence[str]
    ignores: Sequence[str] = ()
    needs: str = "token"
    before: str = ""
    reach: int = 120
    unless_before: str = ""

    def candidates(self, text: str, start: int) -> Iterator[tuple[int, int]]:
        """Where this rule, tried at `start`, says that a secret may stand."""
        if not (match := _compiled(self.pattern).match(text, start)):
            return
        if self.unless_before and _compiled(rf"(?:{self.unless_before})\Z").search(text, start - 32, start):
            return
        if self.before:
            if not (lead := _compiled(rf"(?:{self.before})\Z").search(text, start - self.reach, start)):
                return
            match = lead if lead.re.groupindex else match
        if "zone" in match.re.groupindex:
            yield from (word.span() for word in _compiled("<<candidate>>").finditer(text, *match.span("zone")))
        else:
            yield match.span("value" if "value" in match.re.groupindex else 0)


RULES = [Rule(**rule) for rule in _TABLE["rule"]]


def find(text: str, rules: Sequence[Rule] = RULES) -> Iterator[tuple[str, str]]:
    """The kind and value of each secret that `rules` find in `text`."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    places = {word: list(_places(word, lowered)) for word in {word for rule in rules for word in rule.starts}}
    judge = cache(qualifies)
    for rule in rules:
        covered = 0
        for place in sorted(place for word in rule.starts for place in places[word]):
            for start, end in rule.candidates(text, place) if place >= covered else ():
                if judge(value := _unwrapped(text[start:end]), rule.needs):
                    if end - start >= _LONG and (rest := _compiled("<<rest>>").match(text, end)):
                        end = rest.end()
                        value = _unwrapped(text[start:end])
                    covered = end if rule.needs == "token" or end - start >= _LONG else covered
                    yield rule.kind, value


def _places(word: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(word, place + 1)) >= 0:
        yield place


def _unwrapped(value: str) -> str:
    """A value without the quotes and emphasis around it, or the punctuation after it."""
    value = value.rstrip(".,;:\\")
    value = value if "(" in value else value.rstrip(").,;")
    while len(value) > 2 and _QUOTES.get(value[0]) == value[-1]:
        value = value[1:-1]
    return value


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: most texts hold the `starts` of few rules."""
    while "<<" in pattern:
        pattern = re.sub(r"<<(\w+)>>", lambda term: f"(?:{_TABLE['terms'][term[1]]}\n)", pattern)
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.ASCII)
