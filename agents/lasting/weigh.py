"""Whether one statement is saved, suggested or let go: the weaker its mark, the more the model must vouch."""

import math
import re
from dataclasses import dataclass

from .cues import Cue, size
from .marks import Force, Mark, spans_between
from .model import guess
from .sentences import bare, masked

_PRODUCT = Cue("signs", "product")
_CRAFT = Cue("signs", "craft")
_GENERAL = Cue("signs", "general")
_LOCAL = Cue("signs", "local")
_TROUBLE = Cue("signs", "trouble")
_ORDER = Cue("signs", "order")
_TASK = Cue("signs", "task")
_TELLING = [Cue("signs", name) for name in ("self", "custom", "circumstance", "place", "plain")]
_AMID = Cue("marks", "amid")
_PLAIN = Cue("signs", "plain")
_STEERS = Cue("signs", "steers")

_BARS = {  # the model's score from which a statement is suggested, and from which it is saved
    Force.NONE: (0.56, 0.92),
    Force.FAINT: (0.25, 0.7),
    Force.HEARD: (0.1, 0.17),
    Force.ALWAYS: (0.0, 0.1),
    Force.ONWARD: (0.0, 0.0),
    Force.ASKED: (0.0, 0.0),
}
_UNMARKED_SUGGEST, _UNMARKED_SAVE = _BARS[Force.NONE]
_TELLING_BAR = 0.4
"""From this score a statement with a telling shape is suggested."""
_SHAPELY_BAR = 0.25
"""From this score a plain fact is saved, and a statement that steers the work is suggested."""
_PER_DOUBLING = 0.04
"""Each sentence is one more chance of a false alarm, so the bar rises with their number."""
_BRIEF, _PER_SENTENCE = 4, 0.1
"""In a message of more sentences, what merely sounds like a mark is mostly prose, and needs a higher score."""
_DOCUMENT = 40
"""A message of more sentences is likely a specification: only an outright mark saves anything in it."""
_NEVER = 2.0

_COMMA = re.compile(r", |，")
_SHELL = re.compile(r"(?:git|npm|npx|pnpm|yarn|bun|pip|uv|docker|cargo|mvn) (?:\w{1,12} ){0,4}-|(?:npm|bun|uv) run ")
_ADDRESS = re.compile(r"https?://[!-~]+")


@dataclass(frozen=True)
class Weighed:
    text: str
    type: str
    sure: bool


def weigh(sentence: str, mark: Mark, *, commissioned: bool, among: int) -> Weighed | None:
    """`commissioned`: the message has asked for a piece of software. `among`: how many sentences it has."""
    text = mark.statement if mark.force else _heart(mark.statement)
    view = masked(text)
    if not mark.force and not _is_prose(view):
        return None
    verdict = guess(text)
    score = max(verdict.lasting, guess(sentence).lasting) if mark.force else verdict.lasting
    suggest, save = _bars(view, mark.force, commissioned, among)
    return Weighed(text, verdict.type, score >= save) if score >= suggest else None


def _bars(view: str, force: Force, commissioned: bool, among: int) -> tuple[float, float]:
    """The scores from which this statement is suggested, and saved."""
    suggest, save = _BARS[force]
    if _is_telling(view):
        suggest = min(suggest, _TELLING_BAR)
    elif force == Force.NONE or (force == Force.FAINT and not _GENERAL(view)):
        save = _NEVER
        if _STEERS(view):
            suggest = min(suggest, _SHAPELY_BAR)
        suggest += _PER_DOUBLING * math.log2(among)
    if _PLAIN(view):
        suggest, save = min(suggest, _SHAPELY_BAR), min(save, _SHAPELY_BAR)
    elif force == Force.HEARD and among > _BRIEF:
        save += _PER_SENTENCE * min(among - _BRIEF, _BRIEF)
    if force == Force.ONWARD and not _CRAFT(view) and (_PRODUCT(view) or _only_complains(view)):
        save = _TELLING_BAR
    elif force < Force.ONWARD and among > _DOCUMENT:
        suggest, save = _UNMARKED_SAVE, _NEVER
    elif force < Force.ONWARD and _is_about_the_task(view, commissioned):
        save = _NEVER
        if force:
            suggest = _UNMARKED_SUGGEST
    return suggest, save


def _only_complains(view: str) -> bool:
    """Whether it reports a fault and says nothing of what to do or to know."""
    return _TROUBLE(view) and not _ORDER(view) and not _AMID(view)


def _is_about_the_task(view: str, commissioned: bool) -> bool:
    """Whether what is worded as a rule looks like a feature, a fault or an order about one spot."""
    specifies = _PRODUCT(view) or (commissioned and not _is_telling(view))
    return _LOCAL(view) or (specifies and not _CRAFT(view))


def has_shape(view: str) -> bool:
    """Whether a clause is worth judging apart from its sentence."""
    return _is_telling(view) or _STEERS(view)


def _is_telling(view: str) -> bool:
    return any(sign(view) for sign in _TELLING)


def _heart(statement: str) -> str:
    """Without the orders for now that share the sentence with a telling clause."""
    cuts = [match.span() for match in _COMMA.finditer(masked(statement))]
    spans = spans_between(cuts, len(statement))
    telling = [i for i, (start, end) in enumerate(spans) if cuts and _is_telling(masked(statement[start:end]))]
    if not telling:
        return statement
    tasks = [i for i, (start, end) in enumerate(spans) if _TASK(bare(statement[start:end])) and i not in telling]
    first = telling[0] if tasks and tasks[0] < telling[0] else 0
    last = next((i - 1 for i in tasks if i > telling[-1]), len(spans) - 1)
    return bare(statement[spans[first][0] : spans[last][1]])


def _is_prose(view: str) -> bool:
    """Whether it is mostly words. Stray lines of output are not, and the model has no opinion worth having on them."""
    text = _ADDRESS.sub("address", view)
    marks = sum(c in "/\\()[]{}<>=|&$*#@:;" for c in text)
    return not _SHELL.match(text) and marks * 20 <= size(text) and (size(text) > len(text) or text.count(" ") >= 2)
