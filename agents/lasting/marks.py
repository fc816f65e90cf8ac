"""Reading how a person marked a sentence as lasting.

There are too many wordings to list, so most are recognised by shape: a clause that has a word such as
"remember", "future" or "rule" and next to nothing else only points at the statement beside it.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from .cues import Cue, fold, has_cjk, words
from .sentences import COLONS, bare, masked
from .spelling import respelt

_REQUEST = Cue("marks", "request")
_REMEMBER = Cue("marks", "remember")
_RECALLS = Cue("marks", "recalls")
_MIND = Cue("marks", "mind")
_ERRAND = Cue("marks", "errand")
_ONWARD = Cue("marks", "onward")
_AMID = Cue("marks", "amid")
_CHORE = Cue("marks", "chore")
_LATER = Cue("marks", "later")
_ALWAYS = Cue("marks", "always")
_LEANS = Cue("marks", "leans")
_POINTER = Cue("marks", "pointer")
_FIRM = Cue("marks", "firm")
_TOOL_RULE = Cue("marks", "tool_rule")
_PLAIN_RULE = Cue("marks", "plain_rule")
_KEEPS = Cue("marks", "keeps")
_FAINT = Cue("marks", "faint")
_TAG = Cue("marks", "tag")
_GENERAL = Cue("signs", "general")
_ORDER = Cue("signs", "order")
_PLAN = Cue("signs", "plan")

_CLAUSE_END = re.compile(
    r"[,:;](?=\s|$)|[，：；—]|\s(?:<?[-–]{1,2}|[-=]{1,2}>)\s|\s\(|(?<![ -~])[,:]"
    r"| (?=and (?:remember(?! them)|keep th|don))"
)
_HINGE = re.compile(r"(?i)\b(?:that|remember|preference|rule|habit of)(?= )|[记記]住")
_WORD = re.compile(r"[a-z\d']+|\w\w?")
_LEAD_IN = re.compile(r"from|going|moving|hence|starting|in (?:the )?future$|next time$|as a|[以今往从從]")
_OCCASION = re.compile(r"(?i)\b(?:time|whenever|when) (?:you|we|i) (?:commit|save|write|add|log|record|update)$")
"""A condition whose verb is also one for remembering."""
_CLAUSE = 90
_TRIM = " ,，:：;；—–-()*#.!?。！？"


class Force(IntEnum):
    NONE = 0
    FAINT = 1
    """As in "remember to": often meant for this task only."""
    HEARD = 2
    """No pattern knows the wording, but it sounds like a mark."""
    ALWAYS = 3
    """As in "never do X" or "keep in mind that": also how features are specified."""
    ONWARD = 4
    """As in "from now on"."""
    ASKED = 5
    """As in "remember that"."""


@dataclass(frozen=True)
class Mark:
    force: Force
    statement: str
    """The sentence without its lead-in. Empty when all it does is point at another, as "Keep that in mind" does."""
    polite: bool = False
    """Whether a question mark is only manners, as in "Could you always lint?"."""


def read_mark(sentence: str) -> Mark:
    text = bare(respelt(sentence))
    if (tag := _TAG.search(text)) and tag.start():
        tagged = read_mark(text[: tag.start()])
        force = Force.ASKED if _FIRM(tag[0]) else tagged.force
        if force > Force.FAINT:
            return Mark(force, tagged.statement, polite=True)
    request = _REQUEST.search(text)
    if _RECALLS(text) or _CHORE(text):
        return Mark(Force.NONE, text)
    force, rest = _without_pointers(bare(text[request.end() :]) if request else text)
    if not rest:
        return Mark(force, "", bool(request))
    asked, rest = _without_lead_in(rest)
    inner, statement = _scope(rest)
    force = max(force, asked, inner)
    return Mark(force, statement, bool(request)) if force > Force.FAINT or asked else Mark(force, text, bool(request))


def _without_lead_in(text: str) -> tuple[Force, str]:
    """Take off a request to remember that runs straight into the statement."""
    if (said := _REMEMBER.after(text)) != text:
        return Force.ASKED, bare(said)
    if (said := _MIND.after(text)) != text:
        return Force.FAINT if _ERRAND(text) and not _GENERAL(said) else Force.ALWAYS, bare(said)
    for hinge in reversed(list(_HINGE.finditer(text, 0, 70))):
        lead, said = text[: hinge.end()], text[hinge.end() :]
        if (
            not content(lead)
            and _FIRM(lead)
            and content(said) > 1
            and not said.startswith((" to ", " for ", " is ", " says ", " that says "))
        ):
            return Force.ASKED, bare(said)
    return Force.NONE, text


def _scope(text: str) -> tuple[Force, str]:
    """The mark inside a statement, and the statement without it if it only led in."""
    view = masked(text)
    onward = _ONWARD.search(view)
    if match := onward or _LATER.search(view):
        after = text[match.end() :]
        leads = match.start() == 0 and _LEAD_IN.match(match[0]) and not after.startswith(("的", " you ", "所有"))
        rest = bare(after.removeprefix("就").removeprefix("都")) if leads else text
        if onward:
            return (Force.FAINT if _PLAN(view) and (has_cjk(view) or match.start()) else Force.ONWARD), rest
        if _ORDER(view) and not _PLAN(view):
            general = match[0].endswith(("general", "generally", "default", "默认"))
            return (Force.ALWAYS if general else Force.ONWARD), rest
    if amid := _AMID.search(view):
        return Force.ONWARD, _beside(text, *amid.span())
    if _is_headed(view):
        return Force.ONWARD, text
    clauses = [view, *map(bare, re.split(r"[，；]|[;:] |, (?=so |and )", view)[1:])]
    if any(map(_ALWAYS, clauses)):
        return Force.ALWAYS, text
    return (Force.FAINT if _LEANS(view) else Force.NONE), text


def _beside(text: str, start: int, end: int) -> str:
    """The statement without the mark at one of its ends. Empty if there is nothing else."""
    before, after = text[:start], text[end:]
    if not content(before) and not content(after):
        return ""
    return text if content(before) or not after.startswith((":", ",")) else bare(after)


def _without_pointers(text: str) -> tuple[Force, str]:
    """Take the clauses that only point at the statement off both ends, with the empty ones beyond them."""
    spans = spans_between(clause_ends(text), len(text))
    clauses = [text[start:end].strip(_TRIM) for start, end in spans]
    forces = [_pointing(clause, text.startswith(COLONS, end)) for clause, (_, end) in zip(clauses, spans, strict=True)]
    said = [i for i, clause in enumerate(clauses) if not forces[i] and content(clause)]
    if not said:
        return max(forces), "" if any(forces) else text
    before = [i for i in range(said[0]) if forces[i] > Force.FAINT]
    after = [i for i in range(said[-1], len(spans)) if forces[i] > Force.FAINT]
    start = spans[before[-1] + 1][0] if before else 0
    end = spans[after[0] - 1][1] if after else len(text)
    between = [Force.ONWARD for force in forces[said[0] : said[-1]] if force == Force.ASKED and not _PLAN(text)]
    return max([*(forces[i] for i in before + after), *between], default=Force.NONE), bare(text[start:end])


def clause_ends(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _CLAUSE_END.finditer(masked(text))]


def spans_between(cuts: list[tuple[int, int]], length: int) -> list[tuple[int, int]]:
    """What the cuts leave of a text of this length."""
    starts = [0, *(end for _, end in cuts)]
    ends = [*(start for start, _ in cuts), length]
    return list(zip(starts, ends, strict=True))


def _pointing(clause: str, introduces: bool) -> Force:
    """The force of a clause that only points."""
    if len(clause) > _CLAUSE or content(clause):
        return Force.NONE
    if _FIRM(clause):
        force = Force.ASKED
    elif _POINTER(clause):
        force = Force.ONWARD
    elif _KEEPS(clause):
        return Force.ONWARD if introduces else Force.FAINT
    else:
        return Force.NONE
    return Force.FAINT if _FAINT(bare(clause)) else force


def _is_headed(view: str) -> bool:
    """Whether a heading marks it, with a few words of its own, as "My rule for migrations:" has."""
    heading = re.match(rf"[^:：]{{1,{_CLAUSE}}}(?=:\s|:$|：)", view)
    return bool(heading and _FIRM(heading[0]) and content(heading[0]) <= 3 and not _TOOL_RULE(heading[0]))


def content(clause: str) -> int:
    """How many words of a clause say something of their own. Two Chinese characters count as one."""
    if _PLAIN_RULE(clause) or _OCCASION.search(clause):
        return 2
    clause = fold(clause)
    if has_cjk(clause):
        clause = _empty_zh().sub(" ", clause)
    empty = words("marks", "empty")
    return sum(word not in empty for word in _WORD.findall(clause))


@cache
def _empty_zh() -> re.Pattern[str]:
    return re.compile("|".join(sorted(words("marks", "empty_zh"), key=len, reverse=True)))
