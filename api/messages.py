"""From an application's messages to redacted turns. Tool output, files and thinking are left out."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ..settings.errors import InputError
from ..transcripts.calls import arguments, describe
from ..transcripts.fields import moment, texts
from ..transcripts.ids import ID_LENGTH
from ..transcripts.plain import ROLES, SPEAKERS
from ..transcripts.redaction import redacted
from ..transcripts.turn import Turn

if TYPE_CHECKING:
    from pydantic_ai import ModelMessage

Messages: TypeAlias = "str | Iterable[ModelMessage | Mapping[str, Any]]"


@dataclass(frozen=True)
class Said:
    kind: Literal["user", "assistant", "call"]
    text: str
    time: datetime | None = None


def turns_of(messages: Messages, conversation: str = "") -> list[Turn]:
    """A string is one message, which the person says now."""
    if isinstance(messages, Mapping | bytes) or not isinstance(messages, Iterable):
        raise InputError("library.bad_messages", kind=type(messages).__name__)
    if isinstance(messages, str):
        return as_turns([Said("user", messages, datetime.now(UTC))], conversation)
    given = list(messages)
    conversation = conversation or next(filter(None, (getattr(one, "conversation_id", "") for one in given)), "")
    return as_turns([said for number, one in enumerate(given, 1) for said in _read(one, number)], conversation)


def as_turns(everything: Iterable[Said], conversation: str) -> list[Turn]:
    """A dated message is known by its time and text. Another is known by the conversation and all messages up to it."""
    turns: list[Turn] = []
    last_reply, so_far = "", _digest(conversation)
    for said in everything:
        if not said.text.strip():
            continue
        text = said.text.encode(errors="replace").decode()
        so_far = _digest(so_far, said.kind, text)
        if said.kind == "user":
            name = _digest(said.time.isoformat(), text) if said.time else so_far
            group = turns[0].conversation if turns else conversation_of(conversation or name)
            turns.append(Turn(name, text, group, said.time or datetime.now(UTC), answers=last_reply))
        elif said.kind == "assistant":
            last_reply = text
            if turns:
                turns[-1] = replace(turns[-1], reply=f"{turns[-1].reply}\n\n{text}".strip())
        elif turns:
            turns[-1] = replace(turns[-1], calls=(*turns[-1].calls, text))
    return list(map(redacted, turns))


def conversation_of(name: str) -> str:
    """An application's own id may say who is talking."""
    return _digest(name)


def said_in(message: "ModelMessage", prompt: object = None) -> Iterator[Said]:
    """What a tool adds to its result comes as a user's part beside it. There, only the run's `prompt` counts."""
    is_from_tools = any(part.part_kind.endswith("tool-return") for part in message.parts)
    for part in message.parts:
        if part.part_kind == "user-prompt" and (not is_from_tools or part.content == prompt):
            yield Said("user", text_of(part.content), part.timestamp.astimezone(UTC))
        elif part.part_kind == "text":
            yield Said("assistant", part.content)
        elif part.part_kind == "speech":
            yield Said(part.speaker, part.transcript or "", message.timestamp)
        elif part.part_kind == "tool-call":
            yield Said("call", describe(part.tool_name, arguments({"arguments": part.args})))


def text_of(prompt: str | Iterable[object]) -> str:
    """Structured content is the application's state, and nothing that was typed."""
    from pydantic_ai.messages import StructuredContent, TextContent

    items = [prompt] if isinstance(prompt, str) else [i for i in prompt if not isinstance(i, StructuredContent)]
    plain = (item.content if isinstance(item, TextContent) else item for item in items)
    return "\n\n".join(item for item in plain if isinstance(item, str))


def _read(message: Any, number: int) -> Iterator[Said]:
    if getattr(message, "kind", "") in ("request", "response"):
        yield from said_in(message)
        return
    role = str(message.get("role")).strip().lower() if isinstance(message, Mapping) else ""
    if role not in ROLES:
        raise InputError("library.bad_message", number=number)
    content = message.get("content")
    if role not in SPEAKERS or (role == "assistant" and content is None):
        return
    if not isinstance(content, str | list):
        raise InputError("library.bad_message", number=number)
    when = message.get("timestamp")
    time = moment({"timestamp": when.isoformat() if isinstance(when, datetime) else when})
    if when and not time:
        raise InputError("library.bad_time", number=number)
    yield Said("user" if role == "user" else "assistant", "\n\n".join(texts(content)), time)


def _digest(*facts: str) -> str:
    return hashlib.sha256("\0".join(facts).encode(errors="replace")).hexdigest()[:ID_LENGTH]
