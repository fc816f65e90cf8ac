"""Passing a mark on from a sentence such as "Keep that in mind." or "New rules:" to the statements it means."""

from dataclasses import replace

from .cues import Cue, size
from .marks import Force, Mark, clause_ends, content, read_mark
from .runons import runs_on
from .sentences import COLONS, REMARK, Sentence, bare
from .wording import sounds_marked, without_core

_SEVERAL = Cue("marks", "several")
_BACKWARD = Cue("marks", "backward")
_REFERS = Cue("marks", "refers")
_LIKEWISE = Cue("marks", "likewise")
_QUESTION = Cue("signs", "question")
_ONCE = Cue("signs", "once")
_TASK = Cue("signs", "task")
_AGREES = Cue("signs", "agrees")
_PRAISES = Cue("signs", "praises")

_FEW = 2
"""How many words of its own a sentence may have and still do no more than point."""


def resolve(sentences: list[Sentence]) -> list[Mark]:
    """Each sentence's mark. One that is left with force and no statement points outside the message."""
    if len(sentences) == 1 and sentences[0].text.startswith("# ") and sentences[0].text[2:3].islower():
        return [Mark(Force.ONWARD, sentences[0].text[2:])]  # Claude Code's shortcut for a memory
    marks = [_read(sentences, i) for i in range(len(sentences))]
    for i, sentence in enumerate(sentences):
        mark = marks[i]
        if not mark.force:
            continue
        if _ONCE(sentence.text) or (_QUESTION(sentence.text) and not _is_polite(marks, i)):
            marks[i] = mark if mark.statement else Mark(Force.NONE, "")
            continue
        targets = _targets(sentences, marks, i)
        for j in targets:
            statement = f"{mark.statement} {marks[j].statement}".strip() if marks[j].statement else ""
            marks[j] = replace(marks[j], force=max(mark.force, marks[j].force), statement=statement)
        if targets:
            marks[i] = Mark(Force.NONE, "")
    return marks


def _is_polite(marks: list[Mark], i: int) -> bool:
    """Whether it is a request, or an afterthought to one, as in "Can you stop that? Like, permanently?"."""
    return marks[i].polite or (i > 0 and not marks[i].statement and marks[i - 1].polite)


def _read(sentences: list[Sentence], i: int) -> Mark:
    """The mark that the patterns find or, failing a firm one, that the model hears."""
    text = sentences[i].text
    mark = read_mark(text)
    if i and mark.force > Force.FAINT and _LIKEWISE(bare(text)) and content(without_core(text)) <= _FEW:
        return replace(mark, statement="")
    if i and mark.force > Force.FAINT and _REFERS(text) and not content(without_core(text)):
        return replace(mark, statement="")
    if mark.force > Force.FAINT or not mark.statement:
        return mark
    if not any(map(sounds_marked, {text, *_ends(text)})) and not runs_on(text):
        return mark
    own = content(without_core(text))
    beside = i + 1 < len(sentences) if text.endswith(COLONS) or not i else not _TASK(bare(sentences[i - 1].text))
    refers = text.endswith(COLONS) or _REFERS(text)
    if not own and not refers and len(sentences) == 1:
        return mark
    points = not own or (own <= _FEW and beside and refers and (i > 0 or text.endswith(COLONS)))
    return replace(mark, force=Force.HEARD, statement="" if points else _without_mark(mark.statement))


def _ends(text: str) -> list[str]:
    """The first and last clause, where they hold nothing but the words of a mark."""
    cuts = clause_ends(text)
    ends = [text[: cuts[0][1]], text[cuts[-1][1] :]] if cuts else []
    return [end for end in ends if _REFERS(end) and not content(without_core(end))]


def _without_mark(statement: str) -> str:
    """Without the first or last clause, if that is the mark and says nothing else."""
    cuts = clause_ends(statement)
    for start, end in cuts:
        if _is_only_a_mark(statement[:start]) and content(statement[end:]):
            return bare(statement[end:])
    for start, end in cuts:
        if _is_only_a_mark(statement[end:]) and content(statement[:start]):
            return statement[:start].strip()
    return statement


def _is_only_a_mark(clause: str) -> bool:
    return not content(without_core(clause)) and sounds_marked(clause)


def _targets(sentences: list[Sentence], marks: list[Mark], i: int) -> list[int]:
    text, mark = sentences[i].text, marks[i]
    if text.rstrip("* ").endswith(COLONS) and (items := _listed_after(sentences, i)):
        wordy = mark.force == Force.HEARD and content(without_core(text)) > _FEW
        heads_a_list = sentences[i + 1].listed and mark.force > Force.FAINT and not wordy
        return items if heads_a_list or not mark.statement else []
    if mark.statement:
        return []
    last = i - 2 if i > 1 and not content(sentences[i - 1].text) else i - 1  # past an "I mean it."
    before = [last] if i and marks[last].statement and not _is_reaction(sentences[last].text) else []
    if _is_reaction(text) or _BACKWARD(text):
        return before
    after = [j for j in _listed_after(sentences, i) if not _TASK(sentences[j].text)]
    return (after or before) if _SEVERAL(text) else (before or after)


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
    if not bare(text) or (_PRAISES(text) and " you " not in text):
        return True
    return _AGREES(text) and size(text) < REMARK and not text.lower().startswith(("ok", "please"))
