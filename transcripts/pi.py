"""Pi's session logs: a header, then a tree of entries whose last is the tip of the standing branch."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from ..settings import places
from .calls import absolute, arguments, describe
from .fields import Record, blocks, mapping, moment, string, texts
from .folders import json_lines_under
from .header import Header
from .ids import Ids
from .log import Log
from .steps import Prompt, Step, Work, assemble, placed
from .turn import Turn

# Pi logs a prompt from an extension like a typed one. Our extension sees it arrive, and adds an entry of this type.
QUEUED_MARK = "dreamward-queued"
# Inlined text may hold either tag, so it runs from the first opening to the last closing.
INLINED = re.compile(r'<(?:file|skill) name="(?:.*</(?:file|skill)>|.*)', re.DOTALL)


class Entry(NamedTuple):
    parent: int
    """The position of an earlier entry, or -1."""
    steps: list[Step]


def logs_in(folder: Path) -> Iterator[Path]:
    for top in {folder, places.moved_by("PI_CODING_AGENT_SESSION_DIR", folder)}:
        yield from json_lines_under(top, depth=1)


def recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return {"id", "timestamp", "cwd"} <= record.keys()
    return record.get("type") == "message" and "parentId" in record and "role" in mapping(record, "message")


def header(records: Iterator[Record]) -> Header:
    first = next(records, {})
    return Header(string(first, "id"), string(first, "cwd"), moment(first)) if "cwd" in first else Header()


def turns(log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
    entries = list(_entries(log, head.cwd))
    branch: set[int] = set()
    position = len(entries) - 1
    while position >= 0:
        branch.add(position)
        position = entries[position].parent
    left = (step for position, entry in enumerate(entries) if position not in branch for step in entry.steps)
    if count := sum(isinstance(step, Prompt) and step.is_new(handled) for step in left):
        log.note("rewound", count=count)
    standing = (step for position in sorted(branch) for step in entries[position].steps)
    return assemble(standing, log, head.conversation, handled)


def _entries(log: Log, cwd: str) -> Iterator[Entry]:
    """An entry with a lost link, or with none as in the first version of the format, follows the one before."""
    reader = _Reader(cwd)
    positions: dict[str, int] = {}
    for position, line in enumerate(line for line in log.lines() if line.record):
        record = line.record
        link = string(record, "parentId")
        is_root = record.get("parentId", "") is None or log.is_before_start(link, positions)
        yield Entry(-1 if is_root else positions.get(link, position - 1), list(placed(reader.steps(record), log, line)))
        if name := string(record, "id"):
            positions[name] = position


class _Reader:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._ids = Ids()
        self._queued: Counter[str] = Counter()
        self._writes: dict[str, str] = {}

    def steps(self, record: Record) -> Iterator[Step]:
        if record.get("type") == "custom" and record.get("customType") == QUEUED_MARK:
            self._queued[string(mapping(record, "data"), "sha256")] += 1
        message = mapping(record, "message") if record.get("type") == "message" else {}
        match message.get("role"):
            case "user":
                yield self._prompt(record, "\n".join(texts(message.get("content"))))
            case "assistant":
                yield Work(text="\n\n".join(texts(message.get("content"))))
                yield from map(self._call, blocks(message.get("content"), "toolCall"))
            case "toolResult":
                if (path := self._writes.pop(string(message, "toolCallId"), "")) and not message.get("isError"):
                    yield Work(wrote=(path,))

    def _prompt(self, record: Record, text: str) -> Prompt:
        """The entry's own id is too short to be unique, and Pi replaces it when it upgrades a log."""
        name = self._ids.of(string(record, "timestamp"), text)
        trimmed = text.strip("\ufeff").strip()  # as by JavaScript
        digest = hashlib.sha256(trimmed.encode()).hexdigest()
        if self._queued[digest]:
            self._queued[digest] -= 1
            return Prompt(name, "", None)
        return Prompt(name, INLINED.sub("", text).strip(), moment(record))

    def _call(self, call: Record) -> Work:
        name, inputs = string(call, "name"), arguments(call)
        if name in ("write", "edit") and (path := string(inputs, "path").removeprefix("@")):
            path = os.path.expanduser(path) if path.startswith("~/") else path
            self._writes[string(call, "id")] = absolute(path, self._cwd)
        return Work(call=describe(name, inputs))
