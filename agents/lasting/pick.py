"""Picking the lasting statements out of a turn.

What the person marks as lasting is saved. The model proposes the rest, which is only suggested unless it
also has a telling shape, such as "I'm a data engineer" or "we never mock the database".
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...transcripts.turn import Turn
from .approvals import approved, standing_offer
from .cues import Cue, has_cjk, size
from .marks import Force, Mark, read_mark
from .pastes import own_words
from .sentences import Sentence, bare, masked, split
from .weigh import weigh

_QUESTION = Cue("signs", "question")
_SUPPOSES = Cue("signs", "supposes")
_HEARSAY = Cue("signs", "hearsay")
_ONCE = Cue("signs", "once")
_FOR_NOW = Cue("signs", "for_now")
_PRIVATE = Cue("signs", "private")
_SECRET = Cue("signs", "secret")
_COMMISSIONS = Cue("signs", "commissions")
_TASK = Cue("signs", "task")
_SEVERAL = Cue("marks", "several")
_REASON = Cue("signs", "reason")
_DANGLES = Cue("signs", "dangles")
_AGREES = Cue("signs", "agrees")
_PRAISES = Cue("signs", "praises")

_MOST_SUGGESTIONS = 3
_MOST_SENTENCES = 400
"""Of a longer message only the start and the end are read."""
_DOCUMENT = 40
"""A message of more sentences is likely a specification: only an outright mark saves anything in it."""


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
    everything = read_sentences(turn)
    sentences = without_private(everything)
    private = len(sentences) < len(everything)
    marks, remark = _resolved(sentences)
    found = list(_statements(sentences, marks, Force.ONWARD if private else Force.NONE))
    if not found and not private:
        found = list(_approval(sentences, remark, turn.answers))
    spare = [finding for finding in found if not finding.sure][_MOST_SUGGESTIONS:]
    unique = {finding.text: finding for finding in found if finding not in spare}
    return [replace(finding, quote=_long_enough(finding.quote, turn.typed)) for finding in unique.values()]


def read_sentences(turn: Turn) -> list[Sentence]:
    """The person's own sentences."""
    text = own_words(turn.typed)
    if len(text) > (reach := _MOST_SENTENCES * 50) * 2:
        text = f"{text[:reach]}\n{text[-reach:]}"
    sentences, half = split(text), _MOST_SENTENCES // 2
    return sentences[:half] + sentences[half:][-half:]


def without_private(sentences: list[Sentence]) -> list[Sentence]:
    """Drop each request not to keep something, and the sentences that it may be about."""
    gone: set[int] = set()
    for i, sentence in enumerate(sentences):
        if _PRIVATE(masked(sentence.text)):
            ahead = sentence.text.endswith((":", "：")) or (i == 0 and size(sentence.text) < 45)
            gone.update(range(i - 1, len(sentences) if ahead else i + 1))
    return [sentence for i, sentence in enumerate(sentences) if i not in gone]


def _resolved(sentences: list[Sentence]) -> tuple[list[Mark], tuple[str, Force] | None]:
    """Each sentence's mark, with that of a mere pointer passed on; and a pointer with nothing to point at."""
    marks = [read_mark(sentence.text) for sentence in sentences]
    if len(sentences) == 1 and sentences[0].text.startswith("# ") and sentences[0].text[2:3].islower():
        marks = [Mark(Force.ONWARD, sentences[0].text[2:])]  # Claude Code's shortcut for a memory
    remark = None
    for i, mark in enumerate(marks):
        text = sentences[i].text
        heads = text.rstrip("* ").endswith((":", "：")) and _listed_after(sentences, i)
        if not mark.force or (mark.statement and not heads) or _ONCE(text) or (_QUESTION(text) and not mark.polite):
            continue
        if mark.statement and (mark.force == Force.FAINT or not sentences[i + 1].listed):
            continue  # "always test with:" is completed by the next line
        before = [i - 1] if i and marks[i - 1].statement and not _is_reaction(sentences[i - 1].text) else []
        after = [] if _is_reaction(text) else [j for j in _listed_after(sentences, i) if not _TASK(sentences[j].text)]
        targets = heads or (after if _SEVERAL(text) else []) or before or after
        for j in targets:
            statement = marks[j].statement
            if mark.statement and size(mark.statement) < 80 and statement:
                statement = f"{mark.statement} {statement}"
            marks[j] = replace(marks[j], force=max(mark.force, marks[j].force), statement=statement)
        if targets:
            marks[i] = Mark(Force.NONE, "")
        else:
            remark = text, mark.force
    return marks, remark


def _listed_after(sentences: list[Sentence], i: int) -> list[int]:
    """The first sentence of each item of the list after sentence `i`, or of each line of that paragraph."""
    items: list[int] = []
    for j in range(i + 1, len(sentences)):
        this, last, first = sentences[j], sentences[j - 1], sentences[i + 1]
        if items and this.line == last.line:
            if this.line == sentences[i].line and _SEVERAL(sentences[i].text) and not _TASK(bare(this.text)):
                items.append(j)
            continue
        apart = this.line > last.line + (2 if this.listed else 1)
        if items and (apart or this.listed != first.listed or (not this.listed and _TASK(bare(this.text)))):
            break
        items.append(j)
    return items


def _is_reaction(text: str) -> bool:
    """Whether it answers the assistant, as "Yes." and "Good call." do."""
    return not bare(text) or _PRAISES(text) or (_AGREES(text) and not text.lower().startswith(("ok", "please")))


def _statements(sentences: list[Sentence], marks: list[Mark], least: Force) -> Iterator[Finding]:
    taken, commissioned = -1, False
    for i, mark in enumerate(marks):
        text = sentences[i].text
        commissioned = commissioned or _COMMISSIONS(text)
        if i > taken and mark.force >= least and _may_last(sentences, i, mark):
            verdict = weigh(text, mark, commissioned=commissioned, long=len(sentences) > _DOCUMENT)
            if verdict:
                statement, taken = _in_context(verdict.text, sentences, marks, i, taken)
                yield Finding(statement, text, verdict.type, verdict.sure)


def _may_last(sentences: list[Sentence], i: int, mark: Mark) -> bool:
    """Rule out questions, suppositions, secrets and whatever is meant for now."""
    text, view = sentences[i].text, masked(mark.statement)
    if view.endswith((":", "：")) and not (mark.force > Force.FAINT and i + 1 < len(sentences)):
        return False
    if size(view) < (6 if mark.force else 14) or _SECRET(text) or _HEARSAY(bare(text)) or _ONCE(masked(text)):
        return False
    if (_QUESTION(masked(bare(text))) and not mark.polite and not _told_outright(text, mark)) or _SUPPOSES(view):
        return False
    near = [s.text for s in sentences[max(0, i - 1) : i + 2] if size(s.text) < 32 or s.text.endswith((":", "："))]
    if mark.force >= Force.ONWARD:
        return not any(_ONCE(other) and not _TASK(bare(other)) and size(other) < 32 for other in near)
    return not _FOR_NOW(view) and not any(_ONCE(other) for other in near) and not _specifies(sentences, i)


def _told_outright(text: str, mark: Mark) -> bool:
    """A marked sentence may hold a question word and still ask nothing."""
    return (
        mark.force >= Force.ONWARD and not text.endswith(("?", "？", "吗", "呢")) and not _QUESTION(mark.statement[:12])
    )


def _specifies(sentences: list[Sentence], i: int) -> bool:
    """Whether it is an item in a list under a task, and so a requirement of that task."""
    head = next((s for s in reversed(sentences[: i + 1]) if not s.listed), None)
    if not sentences[i].listed or head is None:
        return False
    return any(_TASK(bare(s.text)) for s in sentences if s.line == head.line) and head.text.endswith((":", "："))


def _in_context(text: str, sentences: list[Sentence], marks: list[Mark], i: int, taken: int) -> tuple[str, int]:
    """The statement with the sentence it leans on and its reason, and the index of the last sentence used."""
    parts, last = [text.rstrip("?？") if marks[i].polite else text], i
    if i - 1 > taken and _DANGLES(parts[0]) and not _SECRET(before := sentences[i - 1].text):
        parts.insert(0, bare(before))
    if i + 1 < len(sentences) and marks[i + 1].statement and not _SECRET(after := sentences[i + 1].text):
        explains = sentences[i + 1].line == sentences[i].line and _REASON(after) and not _QUESTION(after)
        if explains or parts[-1].endswith((":", "：")):
            parts.append(after)
            last += 1
    return ("" if has_cjk(parts[0][-1:] + parts[0][-2:]) else " ").join(parts).strip(), last


def _approval(sentences: list[Sentence], remark: tuple[str, Force] | None, answers: str) -> Iterator[Finding]:
    if not sentences or not answers:
        return
    first = sentences[0].text
    if remark and (meant := approved(bare(remark[0]), answers)):
        yield Finding(meant.text, remark[0], "feedback", meant.plain and remark[1] > Force.FAINT)
    elif _AGREES(first) and size(first) < 30 and (offer := standing_offer(answers)):
        if not any(_ONCE(s.text) or _FOR_NOW(s.text) or _SECRET(s.text) for s in sentences):
            yield Finding(offer, first, "feedback", sure=True)


def _long_enough(quote: str, typed: str) -> str:
    """A short quote proves nothing, so widen it with what stands around it."""
    start = max(typed.find(quote), 0)
    end = start + len(quote)
    for _ in range(200):
        if len(" ".join(typed[start:end].split())) >= (4 if has_cjk(quote) else 12):
            return typed[start:end].strip()
        start, end = (start, end + 1) if end < len(typed) else (max(start - 1, 0), end)
    return typed.strip()
