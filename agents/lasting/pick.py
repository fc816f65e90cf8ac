"""Picking the lasting statements out of a turn.

What the person marks as lasting is saved. The model proposes the rest, which is only suggested unless it
also has a telling shape, such as "I'm a data engineer" or "we never mock the database".
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...transcripts.turn import Turn
from .approvals import approved, standing_offer
from .asides import aside
from .cues import Cue, has_cjk, size
from .marks import Force, Mark
from .pastes import has_paste
from .pointers import resolve
from .sentences import COLONS, REMARK, Sentence, bare, own_sentences
from .vetoes import may_last, without_private
from .weigh import weigh

_QUESTION = Cue("signs", "question")
_ONCE = Cue("signs", "once")
_FOR_NOW = Cue("signs", "for_now")
_SECRET = Cue("signs", "secret")
_COMMISSIONS = Cue("signs", "commissions")
_REASON = Cue("signs", "reason")
_DANGLES = Cue("signs", "dangles")
_AGREES = Cue("signs", "agrees")

_MOST_SUGGESTIONS = 3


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
    everything = own_sentences(turn.typed)
    sentences = without_private(everything)
    private = len(sentences) < len(everything)
    marks = resolve(sentences)
    found = list(_statements(sentences, marks, Force.ONWARD if private else Force.NONE))
    # With a paste in the message, "that" may be the paste rather than the assistant's words.
    answering = turn.answers and sentences and not private and not has_paste(turn.typed)
    if answering and (approval := _approval(sentences, marks, turn.answers)):
        found.insert(0, approval)
    spare = [finding for finding in found if not finding.sure][_MOST_SUGGESTIONS:]
    unique = {finding.text: finding for finding in found if finding not in spare}
    return [replace(finding, quote=_long_enough(finding.quote, turn.typed)) for finding in unique.values()]


def _statements(sentences: list[Sentence], marks: list[Mark], least: Force) -> Iterator[Finding]:
    taken, commissioned = -1, False
    for i, mark in enumerate(marks):
        text = sentences[i].text
        commissioned = commissioned or _COMMISSIONS(text)
        if i <= taken or mark.force < least:
            continue
        verdict = None
        if may_last(sentences, i, mark):
            verdict = weigh(text, mark, commissioned=commissioned, among=len(sentences))
        if not verdict and mark.statement and mark.force <= Force.FAINT:
            verdict = aside(sentences, i, commissioned=commissioned)
        if verdict:
            statement, taken = _in_context(verdict.text, sentences, marks, i, taken)
            yield Finding(statement, text, verdict.type, verdict.sure)


def _in_context(text: str, sentences: list[Sentence], marks: list[Mark], i: int, taken: int) -> tuple[str, int]:
    """The statement with the sentence it leans on and its reason, and the index of the last sentence used."""
    parts, last = [text.rstrip("?？") if marks[i].polite else text], i
    if i - 1 > taken and _DANGLES(parts[0]) and not _SECRET(sentences[i - 1].text):
        parts.insert(0, bare(sentences[i - 1].text))
    if i + 1 < len(sentences) and marks[i + 1].statement and not _SECRET(sentences[i + 1].text):
        after = sentences[i + 1].text
        explains = sentences[i + 1].line == sentences[i].line and _REASON(after) and not _QUESTION(after)
        if explains or parts[-1].endswith(COLONS):
            parts.append(after)
            last += 1
    return ("" if has_cjk(parts[0][-2:]) else " ").join(parts).strip(), last


def _approval(sentences: list[Sentence], marks: list[Mark], answers: str) -> Finding | None:
    """What a mark with nothing to point at, or a plain yes, approves of in the assistant's last message."""
    for sentence, mark in zip(sentences, marks, strict=True):
        if mark.force and not mark.statement and not sentence.text.endswith(COLONS):
            if not (meant := approved(bare(sentence.text), answers)):
                return None
            return Finding(meant.text, sentence.text, "feedback", meant.plain and mark.force > Force.HEARD)
    first = sentences[0].text
    if size(first) >= REMARK or not _AGREES(first) or any(_ONCE(s.text) or _FOR_NOW(s.text) for s in sentences):
        return None
    offer = standing_offer(answers)
    return Finding(offer, first, "feedback", sure=True) if offer else None


def _long_enough(quote: str, typed: str) -> str:
    """A short quote proves nothing, so widen it with what stands around it."""
    start = max(typed.find(quote), 0)
    end = start + len(quote)
    for _ in range(200):
        if len(" ".join(typed[start:end].split())) >= (4 if has_cjk(quote) else 12):
            return typed[start:end].strip()
        if end < len(typed):
            end += 1
        elif start > 0:
            start -= 1
    return typed.strip()
