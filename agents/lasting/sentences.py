"""Cutting a person's words into statements."""

import re
from dataclasses import dataclass

from .cues import Cue
from .pastes import own_words

_OPENER = Cue("marks", "opener")
_SHIFT = Cue("marks", "shift")
_ASIDE = Cue("marks", "aside")
_TASK = Cue("signs", "task")
_DANGLES = Cue("signs", "dangles")

COLONS = (":", "：")
REMARK = 32
"""A sentence under this size may be no more than a remark on its neighbour."""

_BULLET = re.compile(r"\s{0,12}(?:[-*+] (?:\[[ x]\] )?|[•·]\s?|\(?\d{1,2}[.)、）](?!\d)\s?|[一二三四五六七八九]、)")
_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[MD]r)(?<!\.\.)(?<! )[.!?](?=\s)|[。！？]")
_LITERAL = re.compile(r"`[^`]{1,200}`|\"[^\"]{1,240}\"|“[^“”]{1,240}”|「[^「」]{1,240}」|(?<!\w)'[^']{1,120}'(?!\w)")
_REACH = 20_000
_AT_EACH_END = 200
_LONGEST = 700
"""A longer run of text without a full stop is data, not a statement."""


@dataclass(frozen=True)
class Sentence:
    text: str
    """A verbatim part of one line."""
    line: int
    listed: bool
    """Whether the line is an item of a list."""


def masked(text: str) -> str:
    """`text` with the inside of quotation marks and inline code blanked, so that no cue is found there."""
    return _LITERAL.sub(lambda match: match[0][0] + "_" * (len(match[0]) - 2) + match[0][-1], text)


def bare(text: str) -> str:
    """Without the "ok, also" that it starts with."""
    return _OPENER.after(text.lstrip(" ,，:：;；—–*")).strip()


def own_sentences(typed: str) -> list[Sentence]:
    """The person's own sentences; of a very long message, those at the start and the end."""
    text = own_words(typed)
    if len(text) > 2 * _REACH:
        text = f"{text[:_REACH]}\n{text[-_REACH:]}"
    sentences = _split(text)
    return sentences[:_AT_EACH_END] + sentences[_AT_EACH_END:][-_AT_EACH_END:]


def _split(text: str) -> list[Sentence]:
    found = []
    for number, line in enumerate(text.split("\n")):
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line
        ends = [match.end() for match in _END.finditer(masked(line))]
        for start, end in zip([0, *ends], [*ends, len(line)], strict=True):
            if end - start <= _LONGEST:
                parts = (part.strip().rstrip(",，;；—- ") for part in _matters(line[start:end].strip()))
                found += [Sentence(part, number, bool(bullet)) for part in parts if any(map(str.isalnum, part))]
    return found


def _matters(sentence: str) -> list[str]:
    """Part a task from the aside that shares its sentence."""
    if "[REDACTED:" in sentence:
        return [sentence]
    view = masked(sentence)
    opening = len(sentence) - len(bare(sentence))
    for cue in (_SHIFT, _ASIDE) if _TASK(view[opening:]) else (_SHIFT,):
        if (match := cue.search(view[opening:])) and match.start() > 1:
            at = opening + match.start()
            if view.endswith("?") or not _DANGLES(view[at:].strip()):
                return [sentence[:at], *_matters(sentence[at:].strip())]
    return [sentence]
