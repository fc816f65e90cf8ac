"""Passing a mark on from a sentence such as "Keep that in mind." or "New rules:" to the statements it means."""

from dataclasses import replace

from .cues import Cue, size
from .marks import Force, Mark, read_mark
from .sentences import COLONS, REMARK, Sentence, bare

_SEVERAL = Cue("marks", "several")
_BACKWARD = Cue("marks", "backward")
_QUESTION = Cue("signs", "question")
_ONCE = Cue("signs", "once")
_TASK = Cue("signs", "task")
_AGREES = Cue("signs", "agrees")
_PRAISES = Cue("signs", "praises")


def resolve(sentences: list[Sentence]) -> list[Mark]:
    """Each sentence's mark. One that is left with force and no statement points outside the message."""
    if len(sentences) == 1 and sentences[0].text.startswith("# ") and sentences[0].text[2:3].islower():
        return [Mark(Force.ONWARD, sentences[0].text[2:])]  # Claude Code's shortcut for a memory
    marks = [read_mark(sentence.text) for sentence in sentences]
    for i, sentence in enumerate(sentences):
        mark = marks[i]
        if not mark.force:
            continue
        if _ONCE(sentence.text) or (_QUESTION(sentence.text) and not mark.polite):
            marks[i] = mark if mark.statement else Mark(Force.NONE, "")
            continue
        for j in (targets := _targets(sentences, marks, i)):
            statement = f"{mark.statement} {marks[j].statement}".strip() if marks[j].statement else ""
            marks[j] = replace(marks[j], force=max(mark.force, marks[j].force), statement=statement)
        if targets:
            marks[i] = Mark(Force.NONE, "")
    return marks


def _targets(sentences: list[Sentence], marks: list[Mark], i: int) -> list[int]:
    text, mark = sentences[i].text, marks[i]
    if text.rstrip("* ").endswith(COLONS) and (items := _listed_after(sentences, i)):
        heads_a_list = sentences[i + 1].listed and mark.force > Force.FAINT
        return items if heads_a_list or not mark.statement else []
    if mark.statement:
        return []
    before = [i - 1] if i and marks[i - 1].statement and not _is_reaction(sentences[i - 1].text) else []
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
