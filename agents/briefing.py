"""What a model is shown: the conversation in ordered batches, and the memories that bear on each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeVar

from ..memory.draft import Draft
from ..memory.format.index import hook_of
from ..memory.format.lines import plain
from ..memory.format.statements import shorten
from ..memory.likeness.similar import nearest_files
from ..policies.reads import Scope
from ..policies.secrets.filter import redact
from ..settings.progress import counted
from ..transcripts.turn import Turn

RELATED_FILES = 8
RELATED_CHARACTERS = 16_000
NAMED_FILES = 40
MAX_CALLS = 30
CONTEXT_CHARACTERS = 3000

_OUR_TAGS = re.compile(r"<(?=\s*+/?\s*+(person|assistant|calls|memory)\b)", re.IGNORECASE)

T = TypeVar("T")


@dataclass(frozen=True)
class Prompt:
    text: str
    typed: tuple[tuple[str, date], ...] = ()
    """The person's messages in it, each with its day."""


def situation(scope: Scope) -> str:
    return f"The project is {scope.start}. The memory folder is {scope.memory}."


def day_of(turn: Turn) -> date:
    if turn.time and turn.time.utcoffset():
        return turn.time.date()
    return (turn.time or datetime.now()).astimezone().date()


def today() -> str:
    return f"Today is {_day(date.today())}."


def conversation_prompts(turns: Sequence[Turn], draft: Draft, size: int) -> Iterator[Prompt]:
    for batch in counted("extracting", list(_conversation(turns, size))):
        known = memories(draft, nearest_files(draft.topics(), batch.text, RELATED_FILES), RELATED_CHARACTERS)
        yield Prompt("\n\n".join([today(), known, "# The conversation", batch.text]), batch.typed)


def conversation_texts(turns: Sequence[Turn], size: int) -> Iterator[str]:
    return (batch.text for batch in _conversation(turns, size))


def turn_batches(turns: Iterable[Turn], size: int) -> Iterator[list[Turn]]:
    return in_batches(turns, size, lambda turn: sum(len(passage.text) for passage in _passages([turn], size)))


def in_batches(items: Iterable[T], most: int, size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """In order. An item that is larger than `most` is a batch of its own."""
    batch: list[T] = []
    used = 0
    for item in items:
        size = size_of(item)
        if batch and used + size > most:
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size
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
    if len(others) > NAMED_FILES:
        names.append(f"- and {len(others) - NAMED_FILES} more")
    parts = [*shown.values(), *(["Other files:\n" + "\n".join(names)] if names else [])]
    return "\n\n".join(["# Existing memories", *(parts or ["None yet."])])


def memory_file(draft: Draft, path: str) -> str:
    changed = date.fromtimestamp(draft.base.modified[path]) if path in draft.base.modified else date.today()
    name = redact(path).replace('"', "'")
    return _tagged("memory", redact(plain(draft.files[path])), f' path="{name}" changed="{_day(changed)}"')


def _conversation(turns: Sequence[Turn], size: int) -> Iterator[Prompt]:
    for passages in in_batches(_passages(turns, size), size, lambda passage: len(passage.text)):
        typed = tuple(message for passage in passages for message in passage.typed)
        yield Prompt("\n".join(passage.text for passage in passages), typed)


def _passages(turns: Sequence[Turn], size: int) -> Iterator[Prompt]:
    reply = ""
    for turn in turns:
        if turn.answers and not reply.endswith(turn.answers):
            yield Prompt(_tagged("assistant", turn.answers[-CONTEXT_CHARACTERS:], ' when="earlier"'))
        day = day_of(turn)
        for piece in pieces_of(turn.typed, size):
            yield Prompt(_tagged("person", piece, f' on="{_day(day)}"'), ((piece.strip(), day),))
        if turn.calls:
            more = [f"and {len(turn.calls) - MAX_CALLS} more"] if len(turn.calls) > MAX_CALLS else []
            yield Prompt(_tagged("calls", "\n".join([*turn.calls[:MAX_CALLS], *more])))
        for piece in pieces_of(turn.reply, size):
            yield Prompt(_tagged("assistant", piece))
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


def escaped(text: str) -> str:
    """Text cannot close its tag and speak as somebody else."""
    return _OUR_TAGS.sub("&lt;", text)


def _tagged(tag: str, text: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>\n{escaped(text.strip())}\n</{tag}>"


def _day(day: date) -> str:
    return f"{('Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday')[day.weekday()]} {day}"
