"""Running the rules of `rules.toml`, whose header explains their fields."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .values import needs_met, qualifies
from .words import odd_words, surroundings

_TABLE = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
_LONG = 200  # patterns stop reading a value here, which keeps the work for one keyword bounded
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "『": "』", "*": "*", "(": ")"}


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Starts at a keyword, and reads a value from there."""

    kind: str
    starts: Sequence[str]
    pattern: str
    finds: Sequence[str]
    ignores: Sequence[str] = ()
    needs: str = "token"
    before: str = ""
    reach: int = 120
    unless_before: str = ""

    def candidate(self, text: str, start: int) -> tuple[int, int] | None:
        """Where this rule, tried at `start`, says that a secret may stand."""
        if not (match := _compiled(self.pattern).match(text, start)):
            return None
        if self.unless_before and _compiled(rf"(?:{self.unless_before})\Z").search(text, start - 32, start):
            return None
        if self.before:
            if not (lead := _compiled(rf"(?:{self.before})\Z").search(text, start - self.reach, start)):
                return None
            match = lead if lead.re.groupindex else match
        return match.span("value" if "value" in match.re.groupindex else 0)


@dataclass(frozen=True, kw_only=True)
class Cue:
    """Starts at a value of the right shape, and looks around it."""

    kind: str
    needs: str
    near: str
    finds: Sequence[str]
    ignores: Sequence[str] = ()
    unless: str = "<<labelled>>"

    def holds(self, around: str) -> bool:
        return bool(_compiled(self.near).search(around)) and not _compiled(self.unless).search(around)


RULES = [Rule(**rule) for rule in _TABLE["rule"]]
CUES = [Cue(**cue) for cue in _TABLE["cue"]]
_STARTS = {word for rule in RULES for word in rule.starts}


def find(text: str) -> Iterator[tuple[str, str]]:
    """The kind and value of each secret that our rules find in `text`."""
    yield from after_keywords(text, RULES)
    yield from near_cues(text, CUES)


def after_keywords(text: str, rules: Sequence[Rule]) -> Iterator[tuple[str, str]]:
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    if not (places := {word: list(_places(word, lowered)) for word in _STARTS if word in lowered}):
        return
    judge = cache(qualifies)
    for rule in rules:
        if places.keys().isdisjoint(rule.starts):
            continue
        covered = 0
        for place in sorted(place for word in rule.starts for place in places.get(word, ())):
            if place < covered or not (span := rule.candidate(text, place)):
                continue
            start, end = span
            if judge(value := _unwrapped(text[start:end]), rule.needs):
                if end - start >= _LONG and (rest := _compiled("<<rest>>").match(text, end)):
                    end = rest.end()
                    value = _unwrapped(text[start:end])
                covered = end if rule.needs == "token" or end - start >= _LONG else covered
                yield rule.kind, value


def near_cues(text: str, cues: Sequence[Cue]) -> Iterator[tuple[str, str]]:
    fitting: dict[str, list[Cue]] = {}  # for each word, the cues that could still make a secret of it
    for start, end in odd_words(text):
        if (value := _unwrapped(text[start:end])) not in fitting:
            met = needs_met(value[:_LONG])
            fitting[value] = [cue for cue in cues if cue.needs in met]
        if fitting[value]:
            around = surroundings(text, start, end)
            if cue := next((cue for cue in fitting[value] if cue.holds(around)), None):
                fitting[value] = []
                yield cue.kind, value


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
