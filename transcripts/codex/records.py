"""The outside of a rollout. Each line wraps a `payload`, except in the oldest logs, whose lines are bare items."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..fields import Record, mapping, moment, string, texts
from ..folders import folders_under
from ..header import Header

WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context")
BARE_HEADER_KEYS = {"id", "timestamp", "instructions", "git"}
SPAWNED_THREADS = ("subagent", "guardian_review", "memory_consolidation")
ENVIRONMENT_CWD = re.compile(r"<environment_context>.*?(?:<cwd>|Current working directory: )([^<\r\n]+)", re.DOTALL)
ENVIRONMENT_WITHIN = 10


def logs_in(folder: Path) -> Iterator[Path]:
    """A packed rollout counts unless the plain one still lies beside it."""
    for top in (folder, folder.with_name("archived_sessions")):
        for day, names in folders_under(top, depth=3):
            packed = {name for name in names if name.endswith(".jsonl.zst") and name.removesuffix(".zst") not in names}
            yield from (day / name for name in names if name.endswith(".jsonl") or name in packed)


def recognises(record: Record) -> bool:
    is_wrapped = record.get("type") in WRAPPERS and isinstance(record.get("payload"), dict)
    return is_wrapped or _is_bare_header(record) or record.get("record_type") == "state"


def unwrap(record: Record) -> tuple[str, Record]:
    """The kind of line, and what it holds. An event's finished item stands in place of the event."""
    if "payload" not in record:
        return "session_meta" if _is_bare_header(record) else "response_item", record
    kind, payload = string(record, "type"), mapping(record, "payload")
    return kind, mapping(payload, "item") if payload.get("type") == "item_completed" else payload


def header(records: Iterator[Record]) -> Header:
    kind, meta = unwrap(next(records, {}))
    if kind != "session_meta":
        return Header()
    is_spawned = mapping(meta, "source").keys() & {"subagent", "internal"} or meta.get("parent_thread_id")
    return Header(
        conversation=string(meta, "session_id") or string(meta, "id"),
        cwd=string(meta, "cwd") or _cwd_told_to_the_model(records),
        started=moment(meta),
        is_subagent=bool(is_spawned) or meta.get("thread_source") in SPAWNED_THREADS,
    )


def _is_bare_header(record: Record) -> bool:
    return {"id", "timestamp"} <= record.keys() <= BARE_HEADER_KEYS


def _cwd_told_to_the_model(records: Iterator[Record]) -> str:
    for _, item in map(unwrap, islice(records, ENVIRONMENT_WITHIN)):
        if item.get("role") != "user":
            continue
        for text in texts(item.get("content")):
            if found := ENVIRONMENT_CWD.match(text):
                return found[1].strip()
    return ""
