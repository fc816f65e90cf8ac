"""What is never kept, however it is marked."""

from .cues import Cue, size
from .marks import Force, Mark
from .sentences import COLONS, REMARK, Sentence, bare, masked

_QUESTION = Cue("signs", "question")
_EMBEDS = Cue("signs", "embeds")
_SUPPOSES = Cue("signs", "supposes")
_HEARSAY = Cue("signs", "hearsay")
_ONCE = Cue("signs", "once")
_FOR_NOW = Cue("signs", "for_now")
_PRIVATE = Cue("signs", "private")
_SECRET = Cue("signs", "secret")
_REQUIRES = Cue("signs", "requires")
_TASK = Cue("signs", "task")
_PLAIN = Cue("signs", "plain")
_CHORE = Cue("marks", "chore")


def without_private(sentences: list[Sentence]) -> list[Sentence]:
    """Drop each request not to keep something, and the sentences that it may be about."""
    gone: set[int] = set()
    for i, sentence in enumerate(sentences):
        if _PRIVATE(masked(sentence.text)):
            ahead = sentence.text.endswith(COLONS) or (i == 0 and size(sentence.text) < 45)
            gone.update(range(i - 1, len(sentences) if ahead else i + 1))
    return [sentence for i, sentence in enumerate(sentences) if i not in gone]


def may_last(sentences: list[Sentence], i: int, mark: Mark) -> bool:
    """Rule out questions, suppositions, hearsay, secrets and whatever is meant for now."""
    text, view = sentences[i].text, masked(mark.statement)
    if size(view) < (6 if mark.force or _PLAIN(view) else 14) or _SECRET(text) or (not mark.force and _CHORE(view)):
        return False
    if view.endswith(COLONS) and not (mark.force > Force.FAINT and i + 1 < len(sentences)):
        return False
    if _asks(text, mark) or _SUPPOSES(view) or _HEARSAY(bare(text)) or _ONCE(masked(text)):
        return False
    near = [s.text for s in sentences[max(0, i - 1) : i + 2] if size(s.text) < REMARK or s.text.endswith(COLONS)]
    if mark.force >= Force.ONWARD:
        return not any(_ONCE(other) and not _TASK(bare(other)) and size(other) < REMARK for other in near)
    return not _FOR_NOW(view) and not any(map(_ONCE, near)) and not _specifies(sentences, i)


def is_disowned(text: str) -> bool:
    """Whether no part of an unmarked sentence may be kept, whatever that part says alone."""
    view = masked(bare(text))
    return _SECRET(text) or any(cue(view) for cue in (_SUPPOSES, _HEARSAY, _ONCE, _FOR_NOW))


def _asks(text: str, mark: Mark) -> bool:
    """Whether it is a question. A marked sentence may be phrased as one, or hold one, and ask nothing."""
    if mark.force > Force.FAINT:
        only_holds_one = not text.endswith(("?", "？")) and _EMBEDS(text)
        if mark.polite or only_holds_one:
            return False
    return _QUESTION(masked(bare(text))) or (mark.force == Force.ONWARD and _QUESTION(masked(mark.statement)))


def _specifies(sentences: list[Sentence], i: int) -> bool:
    """Whether it is an item in a list under a task, and so a requirement of that task."""
    head = next((s for s in reversed(sentences[: i + 1]) if not s.listed), None)
    if not sentences[i].listed or head is None:
        return False
    if _REQUIRES(head.text):
        return True
    return any(_TASK(bare(s.text)) for s in sentences if s.line == head.line) and head.text.endswith(COLONS)
