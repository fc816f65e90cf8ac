"""Picking the lasting statements out of a turn."""

import re
from dataclasses import dataclass

from ...transcripts.turn import Turn
from .pastes import own_words

_MARKED = re.compile(r"from now on|going forward|remember that|以后|今后|记住", re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    text: str
    """The statement to store, in the person's words."""
    quote: str
    """The evidence: a verbatim part of what was typed."""
    type: str
    """user, feedback, project or reference."""
    sure: bool
    """Whether to save it; otherwise it is only suggested."""


def find_lasting(turn: Turn) -> list[Finding]:
    """The statements in a turn that should outlive the conversation, in the order typed."""
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", own_words(turn.typed))
    return [Finding(s, s, "feedback", True) for s in sentences if _MARKED.search(s) and "[REDACTED:" not in s]
