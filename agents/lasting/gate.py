"""Sparing a model call on a turn that holds nothing."""

from ...transcripts.turn import Turn
from .approvals import standing_offer
from .cues import Cue, size
from .marks import Force, read_mark
from .model import guess
from .runons import runs_on
from .sentences import bare, masked, own_sentences
from .vetoes import without_private
from .wording import sounds_marked

_HINT = Cue("signs", "hint")
_QUESTION = Cue("signs", "question")
_SUPPOSES = Cue("signs", "supposes")
_ONCE = Cue("signs", "once")
_PRAISES = Cue("signs", "praises")

_BAR = 0.125
"""The model's score from which a sentence is worth a call."""
_QUESTION_BAR = 0.45
_LONG = 380
"""In a message of this size an aside is too easily missed."""
_RAMBLING = 170
"""In a sentence of this size the task drowns out an aside."""
_FEWEST = 7
_ONE_THOUGHT = 100
"""A question or supposition of this size has room for a fact beside it."""


def worth_a_call(turn: Turn) -> bool:
    """Whether a language model should read this turn. Errs toward yes."""
    sentences = [sentence.text for sentence in without_private(own_sentences(turn.typed))]
    if sum(map(size, sentences)) > _LONG or (sentences and standing_offer(turn.answers)):
        return True
    return any(_may_hold(text) or (bool(turn.answers) and _PRAISES(text)) for text in sentences)


def _may_hold(text: str) -> bool:
    view, force = masked(bare(text)), read_mark(text).force
    if force > Force.FAINT or size(view) > _RAMBLING or sounds_marked(text) or runs_on(text):
        return True
    if size(view) < _FEWEST:
        return False
    if size(view) < _ONE_THOUGHT and (_SUPPOSES(view) or _ONCE(view)):
        return False
    if size(view) < _ONE_THOUGHT and _QUESTION(view):
        return guess(text).lasting >= _QUESTION_BAR
    return bool(force) or _HINT(view) or _unfamiliar(text) or guess(text).lasting >= _BAR


def _unfamiliar(text: str) -> bool:
    """Whether it has letters of neither English nor Chinese, where the model's doubt means little."""
    return size(text) > 20 and any(c.isalpha() and not c.isascii() and not "\u4e00" <= c <= "\u9fff" for c in text)
