"""Plain JSON Lines: `{"role", "content", "timestamp"?}` on each line, one conversation to a file."""

import hashlib
import os
from collections.abc import Container, Iterator
from dataclasses import replace

from .fields import TEXT_TYPES, Record, moment, string, texts
from .header import Header
from .ids import ID_LENGTH
from .log import Line, Log
from .turn import Turn

SPEAKERS = ("user", "assistant")
ROLES = (*SPEAKERS, "tool", "function", "system", "developer")


def recognises(record: Record) -> bool:
    return _role(record) in ROLES or {"role", "content"} <= record.keys()


def header(records: Iterator[Record]) -> Header:
    return Header()


def turns(log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
    conversation = hashlib.sha256(os.fsencode(log.path.resolve()) + b"\0").hexdigest()[:ID_LENGTH]
    so_far = log.start.carried or conversation
    turn: Turn | None = None
    replies: list[str] = []
    last_reply = ""
    undated: list[int] = []
    for line in log.lines():
        before, so_far = so_far, hashlib.sha256(so_far.encode() + line.content).hexdigest()[:ID_LENGTH]
        role, text = _message(log, line)
        if text and role == "assistant":
            replies.append(text)
            last_reply = text
        elif text and role == "user":
            if turn:
                yield replace(turn, reply="\n\n".join(replies))
            turn = None
            log.mark(so_far, line.number, line.offset, before)
            if so_far not in handled:
                turn = Turn(so_far, text, conversation, moment(line.record), answers=last_reply)
                if turn.time is None and line.record.get("timestamp"):
                    undated.append(line.number)
            replies = []
    if turn:
        yield replace(turn, reply="\n\n".join(replies))
    if undated:
        log.note("bad_timestamp", count=len(undated), line=undated[0])


def _role(record: Record) -> str:
    return string(record, "role").strip().lower()


def _message(log: Log, line: Line) -> tuple[str, str]:
    """The role and the text; no text unless the person or the assistant speaks."""
    if line.fault == "encoding" and line.content.endswith(b"}"):  # any other was torn, and is noted as damaged
        raise log.error("encoding", line=line.number)
    if line.fault:
        return "", ""
    role, content = _role(line.record), line.record.get("content")
    if role not in ROLES:
        raise log.error("bad_role", line=line.number)
    only_calls_tools = role == "assistant" and content is None and bool(line.record.keys() & {"content", "tool_calls"})
    if role not in SPEAKERS or only_calls_tools:
        return role, ""
    if not _is_content(content):
        raise log.error("bad_content", line=line.number)
    return role, "\n\n".join(texts(content))


def _is_content(content: object) -> bool:
    if isinstance(content, list):
        return all(isinstance(part, str) or (isinstance(part, dict) and _is_part(part)) for part in content)
    return isinstance(content, str)


def _is_part(part: Record) -> bool:
    """Text, or something named that holds none, such as an image or a tool's result."""
    kind = string(part, "type")
    return isinstance(part.get("text"), str) if kind in TEXT_TYPES else bool(kind)
