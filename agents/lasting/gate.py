"""Sparing a model call on a turn that holds nothing."""

from ...transcripts.turn import Turn
from .pastes import own_words


def worth_a_call(turn: Turn) -> bool:
    """Whether a model should read this turn. Errs toward yes."""
    return len(own_words(turn.typed).encode()) > 24
