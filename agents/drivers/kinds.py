"""Having a model sort the person's sentences into kinds before it proposes a memory.

A small model labels a sentence far better than it acts on the label, so code asks for the labels and holds it to them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from typing import Literal

from ...memory.format.statements import statements_of
from ...memory.likeness.similar import nearest_files
from ...policies.quotes import fold_text
from ..briefing import Prompt, escaped
from ..lasting.cues import Cue
from ..lasting.dates import absolute_dates
from ..lasting.marks import read_mark
from ..lasting.same import compare
from ..lasting.sentences import own_sentences
from ..lasting.subject import share_a_subject
from ..lasting.vetoes import without_private
from .texts import TEXTS

MemoryType = Literal["user", "feedback", "project", "reference"]

PASSING = ("task", "one-off", "question", "status", "pasted", "private", "known")
LASTING: dict[str, MemoryType] = {"profile": "user", "rule": "feedback", "decision": "project", "location": "reference"}
"""With the type of memory that each becomes."""
EXAMPLES = TEXTS["proposals_examples"].strip()
LISTED_CHARACTERS = 1500
"""Beyond this, repeating and labelling every sentence would cost more than the conversation."""

_EACH = "These are the sentences of the person. Give one finding for each:"
_SOME = "Give a finding for each part of <person> that may last, in its own words. Leave out what the assistant said."
_PRAISES = Cue("signs", "praises")
_MISCOPIED = 0.85
_COMPARED = 8

Labels = Sequence[tuple[str, str]]
"""The words and kind of each finding."""


@dataclass(frozen=True)
class Statement:
    text: str
    quote: str
    type: MemoryType


def names_the_kinds(instructions: str) -> bool:
    """True of extraction's prompt, and of a helper that was copied from it."""
    return all(f"\n- {kind}: " in instructions for kind in (*PASSING, *LASTING))


def closing(prompt: Prompt) -> str:
    """A small model attends to what it read last, which would be the assistant's reply."""
    listed = "\n".join(f"- {escaped(sentence)}" for sentence, _ in _sentences(prompt))
    return f"{_EACH}\n{listed}" if 0 < len(listed) <= LISTED_CHARACTERS else _SOME


def passes(quote: str, labels: Labels) -> bool:
    """Whether the model itself called these words passing. If it did not label them, all its labels count."""
    return bool(labels) and all(kind in PASSING for _, kind in _about(quote, labels) or labels)


def called_lasting(prompt: Prompt, labels: Labels) -> Iterator[Statement]:
    """The person's sentences that the model called lasting; of a mixed one, that part.

    An approval is left out: its own words do not say what was approved.
    """
    for sentence, day in _sentences(prompt):
        about = _about(sentence, labels)
        lasting = [(words, kind) for words, kind in about if kind in LASTING]
        if lasting and len(lasting) == len(about):
            lasting = [(sentence, lasting[0][1])]
        for words, kind in lasting:
            if words in sentence and "[REDACTED:" not in words and not _only_approves(words):
                yield Statement(absolute_dates(words, day), words, LASTING[kind])


def is_new_subject(text: str, topics: Mapping[str, str]) -> bool:
    nearest = nearest_files(topics, text, _COMPARED)
    known = (old for path in nearest for old in statements_of(path, topics[path]))
    return not any(compare(old, text) != "different" or share_a_subject(old, text) for old in known)


def _only_approves(words: str) -> bool:
    mark = read_mark(words)
    return bool(mark.force and not mark.statement) or _PRAISES(words)


def _sentences(prompt: Prompt) -> Iterator[tuple[str, date]]:
    for typed, day in prompt.typed:
        for sentence in without_private(own_sentences(typed)):
            yield sentence.text, day


def _about(text: str, labels: Labels) -> Labels:
    whole = fold_text(text)

    def is_about(words: str) -> bool:
        matcher = SequenceMatcher(None, words, whole, autojunk=False)
        return words in whole or whole in words or (matcher.quick_ratio() > _MISCOPIED and matcher.ratio() > _MISCOPIED)

    return [(words, kind) for words, kind in labels if (folded := fold_text(words).strip(".。")) and is_about(folded)]
