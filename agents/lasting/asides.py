"""Finding a fact in one clause of a task or a question, where the rest of the sentence drowns it out."""

import re

from .cues import Cue
from .marks import Force, Mark
from .sentences import Sentence, bare, masked
from .vetoes import is_disowned, may_last
from .weigh import Weighed, has_shape, weigh

_PLAIN = Cue("signs", "plain")
_BREAK = re.compile(r"[,;] |[，；]|(?<![ -~])[ ,]+(?![ -~])|(?<=[!-~]) (?=不[要需用]|别)")
"""Chinese is often typed with a space for a comma."""


def aside(sentences: list[Sentence], i: int, *, commissioned: bool) -> Weighed | None:
    """The first clause of an unmarked sentence that lasts by itself. Only a plain fact is saved on so little."""
    sentence = sentences[i]
    cuts = [match.span() for match in _BREAK.finditer(masked(sentence.text))]
    if not cuts or is_disowned(sentence.text):
        return None
    for start, end in zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), None], strict=True):
        clause = bare(sentence.text[start:end])
        if not has_shape(masked(clause)):
            continue
        alone = [*sentences[:i], Sentence(clause, sentence.line, sentence.listed), *sentences[i + 1 :]]
        mark = Mark(Force.NONE, clause)
        if may_last(alone, i, mark) and (found := weigh(clause, mark, commissioned=commissioned, among=len(alone))):
            return Weighed(found.text, found.type, found.sure and _PLAIN(masked(clause)))
    return None
