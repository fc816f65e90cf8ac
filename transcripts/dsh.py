"""The session logs of DeepSeek Harness: a header, then events in order."""

import json
import re
from collections.abc import Container, Iterator
from datetime import UTC, datetime
from pathlib import Path

from .calls import absolute, arguments, describe
from .fields import Record, blocks, mapping, string, texts
from .folders import folders_under
from .header import Header
from .ids import Ids
from .log import Log
from .steps import Mode, Prompt, Start, Step, Work, assemble, placed
from .turn import Turn

LOG_NAME = re.compile(r"session(?:\.v(\d{1,9}))?\.jsonl(?:\.zstd)?")
EDITOR = "str_replace_editor"
# A call made by the model's own program, logged with its result.
DISPATCHES = ("tool/code-dispatch", "tool/ptc-dispatch")


def logs_in(folder: Path) -> Iterator[Path]:
    """An upgrade leaves the older versions of a log beside the new one."""
    for session, names in folders_under(folder, depth=2):
        versions = [(int(named[1] or 0), name) for name in names if (named := LOG_NAME.fullmatch(name))]
        if versions:
            yield session / max(versions)[1]


def recognises(record: Record) -> bool:
    kind = record.get("type")
    return (kind == "session" and "createdAt" in record) or (kind == "user/message" and "data" in record)


def header(records: Iterator[Record]) -> Header:
    first = next(records, {})
    return Header(
        conversation=string(first, "id"),
        cwd=string(first, "cwd"),
        started=_moment(first.get("createdAt")),
        is_subagent=first.get("origin") == "subagent" or bool(first.get("delegationDepth")),
    )


def turns(log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
    return assemble(_steps(log, head), log, head.conversation, handled)


def _steps(log: Log, head: Header) -> Iterator[Step]:
    ids = Ids()
    writes: dict[str, tuple[str, ...]] = {}
    is_confined, is_planning = json.loads(log.start.carried or "[false, false]")
    yield Mode(is_confined or is_planning)
    for line in log.lines():
        if mapping(line.record, "surfaceOp"):  # Compaction puts a summary or a pruned copy in place of older events.
            continue
        data = mapping(line.record, "data")
        match string(line.record, "type"):
            case "turn/start":
                yield Start()
            case "user/message" if mapping(data, "source").get("kind") == "user":
                typed = "\n\n".join(texts(data.get("content")))
                name = string(data, "id") or ids.of(head.conversation, typed)
                modes = json.dumps([is_confined, is_planning])
                yield from placed([Prompt(name, typed, _moment(line.record.get("time")))], log, line, modes)
            case "assistant/message":
                yield Work(text="\n\n".join(texts(mapping(data, "message").get("content"))))
            case "tool/call":
                writes[string(data, "callId")] = _targets(data, head.cwd)
                yield Work(call=_describe(data))
            case "tool/result":
                message = mapping(data, "message")
                paths = writes.pop(string(message, "toolCallId") or string(mapping(message, "source"), "callId"), ())
                failed = any(part.get("isError") for part in (message, *blocks(message.get("content"), "tool-result")))
                yield Work(wrote=() if failed else paths)
            case kind if kind in DISPATCHES:
                yield Work(call=_describe(data), wrote=() if data.get("isError") else _targets(data, head.cwd))
            case "sandbox/mode":
                is_confined = data.get("mode") == "read-only"
                yield Mode(is_confined or is_planning)
            case "plan/mode":
                is_planning = data.get("active") is True
                yield Mode(is_confined or is_planning)


def _describe(call: Record) -> str:
    name, inputs = string(call, "name"), arguments(call)
    return describe(name, inputs) + (f" {string(inputs, 'path')}" if name == EDITOR else "")


def _targets(call: Record, cwd: str) -> tuple[str, ...]:
    """The file that this call changes if it succeeds."""
    name, inputs = string(call, "name"), arguments(call)
    changes = name in ("write", "edit") or (name == EDITOR and inputs.get("command") != "view")
    path = string(inputs, "file_path") or string(inputs, "path")
    return (absolute(path, cwd),) if changes and path else ()


def _moment(milliseconds: object) -> datetime | None:
    try:
        return datetime.fromtimestamp(milliseconds / 1000, UTC) if isinstance(milliseconds, int | float) else None
    except (ValueError, OverflowError, OSError):
        return None
