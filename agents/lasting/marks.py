"""Reading how a person marked a sentence as lasting."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from .cues import Cue, has_cjk, words
from .sentences import bare, masked

_REQUEST = Cue("marks", "request")
_REMEMBER = Cue("marks", "remember")
_MIND = Cue("marks", "mind")
_ONWARD = Cue("marks", "onward")
_LATER = Cue("marks", "later")
_ALWAYS = Cue("marks", "always")
_POINTER = Cue("marks", "pointer")
_FAINT = Cue("marks", "faint")
_ORDER = Cue("signs", "order")
_PLAN = Cue("signs", "plan")

_CLAUSE_END = re.compile(
    r"[,:;](?=\s|$)|[，：；—]|\s[-–]{1,2}\s|\s\(|(?<![ -~])[,:]| (?=and (?:remember|keep th|don'?t forget))"
)
_WORD = re.compile(r"[\w']+")
_LEAD_IN = re.compile(r"(?i)(?:from|going|moving|hence|starting|in (?:the )?future|next time$|as a|[以今往从從])")
_TRIM = " ,，:：;；—–-("


class Force(IntEnum):
    NONE = 0
    FAINT = 1
    """As in "keep in mind": often meant for this task only."""
    ALWAYS = 2
    """As in "never do X": also how features are specified."""
    ONWARD = 3
    """As in "from now on"."""
    ASKED = 4
    """As in "remember that"."""


@dataclass(frozen=True)
class Mark:
    force: Force
    statement: str
    """The sentence without its lead-in. Empty when it only points at another: "Keep that in mind.\""""
    polite: bool = False
    """Whether a question mark is only manners: "Could you always ...?\""""


def read_mark(sentence: str) -> Mark:
    text = bare(sentence)
    request = _REQUEST.search(text)
    plain = bare(text[request.end() :]) if request else text
    force, rest = _without_pointers(plain)
    if not rest:
        return Mark(force, "", bool(request))
    if (said := _REMEMBER.after(rest)) != rest:
        force, rest = Force.ASKED, bare(said)
    elif (said := _MIND.after(rest)) != rest:
        force, rest = max(force, Force.FAINT), bare(said)
    inner, statement = _scope(rest)
    if not force and not inner:
        return Mark(Force.NONE, text)
    return Mark(max(force, inner), statement, bool(request) or rest.startswith("以后"))


def _scope(text: str) -> tuple[Force, str]:
    """The mark inside a statement, and the statement without it if it only led in."""
    view = masked(text)
    onward = _ONWARD.search(view)
    if match := onward or _LATER.search(view):
        rest = text
        if match.start() == 0 and _LEAD_IN.match(match[0]) and not text[match.end() :].startswith(("的", " you ")):
            rest = bare(text[match.end() :].removeprefix("都"))
        if onward:
            return (Force.FAINT if has_cjk(view) and _PLAN(view) else Force.ONWARD), rest
        if _ORDER(view) and not _PLAN(view):
            general = match[0].endswith(("general", "generally", "default", "默认"))
            return (Force.ALWAYS if general else Force.ONWARD), rest
    always = _ALWAYS(view) or any(
        _ALWAYS(bare(clause)) for clause in re.split(r"[，；]|[;:] |, (?=so |and )", view)[1:]
    )
    return (Force.ALWAYS if always else Force.NONE), text


def _without_pointers(text: str) -> tuple[Force, str]:
    """Take clauses that only point at the statement off both ends."""
    cuts = [match.span() for match in _CLAUSE_END.finditer(masked(text))]
    spans = list(zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)], strict=True))
    force = Force.NONE
    for side in (0, -1):
        passed = 0
        while len(spans) > passed:
            start, end = spans[passed if side == 0 else -1 - passed]
            clause = text[start:end].strip(_TRIM + ".!?。！？)*#")
            pointing = _pointing(clause)
            if not pointing and _says(clause):
                break
            passed += 1
            if pointing:
                force = max(force, pointing)
                spans, passed = (spans[passed:] if side == 0 else spans[:-passed]), 0
        if force and not any(_says(text[start:end]) for start, end in spans):
            return force, ""
    return force, bare(text[spans[0][0] : spans[-1][1]].strip()) if force else text


def _pointing(clause: str) -> Force:
    if len(clause) > 90 or _says(clause) or not _POINTER(clause):
        return Force.NONE
    if _FAINT(bare(clause)):
        return Force.FAINT
    return Force.ONWARD if _ONWARD(clause) or _LATER(clause) else Force.ASKED


def _says(clause: str) -> bool:
    """Whether a clause has any content of its own."""
    if has_cjk(clause):
        clause = _empty_zh().sub(" ", clause)
    return not words("marks", "empty").issuperset(_WORD.findall(clause.lower().replace("’", "'")))


@cache
def _empty_zh() -> re.Pattern[str]:
    return re.compile("|".join(sorted(words("marks", "empty_zh"), key=len, reverse=True)))
