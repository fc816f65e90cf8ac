"""What a model is shown: the conversation in ordered batches, and the memories that bear on each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime

from ..memory.draft import Draft
from ..memory.format.index import hook_of
from ..memory.format.lines import plain
from ..memory.format.statements import shorten
from ..memory.likeness.similar import nearest_files
from ..policies.reads import Scope
from ..policies.secrets.filter import redact
from ..transcripts.turn import Turn

RELATED_FILES = 8
RELATED_CHARACTERS = 16_000
NAMED_FILES = 40
MAX_CALLS = 30
CONTEXT_CHARACTERS = 3000

_OUR_TAGS = re.compile(r"<(?=\s*+/?\s*+(person|assistant|calls|memory)\b)", re.IGNORECASE)


def situation(scope: Scope) -> str:
    return f"The project is {scope.start}. The memory folder is {scope.memory}."


def day_of(turn: Turn) -> date:
    return (
        turn.time.date() if turn.time and turn.time.utcoffset() else (turn.time or datetime.now()).astimezone().date()
    )


def today() -> str:
    return f"Today is {_day(date.today())}."


def conversation_prompts(turns: Sequence[Turn], draft: Draft, size: int) -> Iterator[str]:
    for batch in conversation_texts(turns, size):
        related = nearest_files(draft.topics(), batch, RELATED_FILES)
        yield "\n\n".join([today(), memories(draft, related, RELATED_CHARACTERS), "# The conversation", batch])


def conversation_texts(turns: Sequence[Turn], size: int) -> Iterator[str]:
    return _batches(_passages(turns, size), size)


def turn_batches(turns: Iterable[Turn], size: int) -> Iterator[list[Turn]]:
    batch: list[Turn] = []
    used = 0
    for turn in turns:
        length = sum(map(len, _passages([turn], size)))
        if batch and used + length > size:
            yield batch
            batch, used = [], 0
        batch.append(turn)
        used += length
    if batch:
        yield batch


def known_statements(statements: Sequence[str]) -> str:
    lines = "\n".join(f"- {shorten(redact(statement), 400)}" for statement in statements)
    return "\n\n".join(["# Existing memories", _tagged("memory", lines) if lines else "None on this subject."])


def memories(draft: Draft, paths: Sequence[str], characters: int) -> str:
    """These files in full as far as they fit, and the latest others by name. None is ever shown in part."""
    shown: dict[str, str] = {}
    for path in paths:
        if (size := len(draft.files[path])) <= characters:
            shown[path], characters = memory_file(draft, path), characters - size
    latest = sorted(draft.topics(), key=lambda path: -draft.base.modified.get(path, float("inf")))
    others = [path for path in dict.fromkeys([*paths, *latest]) if path not in shown]
    names = [f"- {redact(path)}: {hook_of(draft.files[path])}" for path in others[:NAMED_FILES]]
    names += [f"- and {len(others) - NAMED_FILES} more"] * (len(others) > NAMED_FILES)
    parts = [*shown.values(), *(["Other files:\n" + "\n".join(names)] if names else [])]
    return "\n\n".join(["# Existing memories", *(parts or ["None yet."])])


def memory_file(draft: Draft, path: str) -> str:
    changed = date.fromtimestamp(draft.base.modified[path]) if path in draft.base.modified else date.today()
    name = redact(path).replace('"', "'")
    return _tagged("memory", redact(plain(draft.files[path])), f' path="{name}" changed="{_day(changed)}"')


def _passages(turns: Sequence[Turn], size: int) -> Iterator[str]:
    reply = ""
    for turn in turns:
        if turn.answers and not reply.endswith(turn.answers):
            yield _tagged("assistant", turn.answers[-CONTEXT_CHARACTERS:], ' when="earlier"')
        yield from (_tagged("person", piece, f' on="{_day(day_of(turn))}"') for piece in pieces_of(turn.typed, size))
        if turn.calls:
            more = [f"and {len(turn.calls) - MAX_CALLS} more"] * (len(turn.calls) > MAX_CALLS)
            yield _tagged("calls", "\n".join([*turn.calls[:MAX_CALLS], *more]))
        yield from (_tagged("assistant", piece) for piece in pieces_of(turn.reply, size))
        reply = turn.reply


def pieces_of(text: str, size: int) -> Iterator[str]:
    """A message too long for one batch goes on in the next, from the end of a line or sentence where there is one."""
    start = 0
    while len(text) - start > size:
        breaks = (text.rfind(mark, start + size // 2, start + size) for mark in ("\n", "。", ". ", " "))
        end = next((position + 1 for position in breaks if position > 0), start + size)
        yield text[start:end]
        start = end
    if text[start:].strip():
        yield text[start:]


def _batches(passages: Iterable[str], size: int) -> Iterator[str]:
    batch: list[str] = []
    used = 0
    for passage in passages:
        if batch and used + len(passage) > size:
            yield "\n".join(batch)
            batch, used = [], 0
        batch.append(passage)
        used += len(passage)
    if batch:
        yield "\n".join(batch)


def _tagged(tag: str, text: str, attributes: str = "") -> str:
    """Text cannot close its tag and speak as somebody else."""
    return f"<{tag}{attributes}>\n{_OUR_TAGS.sub('&lt;', text.strip())}\n</{tag}>"


def _day(day: date) -> str:
    return f"{('Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday')[day.weekday()]} {day}"
