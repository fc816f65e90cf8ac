"""Turns from a Claude Code log: one pass for its outline, then only the records of new turns are read again."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from ..calls import absolute, describe
from ..fields import Record, blocks, mapping, moment, string, texts
from ..folders import json_lines_under
from ..header import Header
from ..log import Log
from ..turn import Turn
from .tree import Kind, Node, Tree
from .typed import typed_text

# A record of one of these types, with the field beside it, is Claude Code's.
SIGNATURES = {
    "user": "sessionId",
    "assistant": "sessionId",
    "summary": "leafUuid",
    "file-history-snapshot": "messageId",
    "queue-operation": "sessionId",
    "api-request-route": "sessionId",
    "permission-mode": "sessionId",
    "mode": "sessionId",
    "last-prompt": "sessionId",
    "custom-title": "sessionId",
    "ai-title": "sessionId",
}
WRITERS = ("Write", "Edit", "MultiEdit")


def logs_in(folder: Path) -> Iterator[Path]:
    return json_lines_under(folder, depth=1)


def recognises(record: Record) -> bool:
    return {"type", "uuid", "parentUuid"} <= record.keys() or SIGNATURES.get(string(record, "type")) in record


def header(records: Iterator[Record]) -> Header:
    """There is no header, but each message repeats these facts."""
    on_sidechain = set()
    for record in records:
        if "uuid" in record:
            on_sidechain.add(bool(record.get("isSidechain")))
            if string(record, "cwd") and not record.get("isSidechain"):
                return Header(string(record, "sessionId"), string(record, "cwd"), moment(record))
    return Header(is_subagent=on_sidechain == {True})


def turns(log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
    tree = Tree(log)
    branch = tree.standing_branch()
    _note_skipped(log, tree, set(branch), handled)
    work = _work_by_opener(tree)
    last_text: Node | None = None
    for position in branch:
        node = tree.nodes[position]
        if node.kind is Kind.PROMPT:
            log.mark(node.uuid, node.number, node.offset, "planning" if node.is_planning else "")
        if node.kind is Kind.TEXT:
            last_text = node
        elif node.kind is Kind.PROMPT and node.uuid not in handled:
            before = log.record_at(last_text.offset) if last_text else {}
            after = (log.record_at(done.offset) for done in work[position])
            yield _turn(log.record_at(node.offset), before, after, node.is_planning)


def _note_skipped(log: Log, tree: Tree, branch: set[int], handled: Container[str]) -> None:
    if tree.unknown_sources:
        log.note("unknown_source", count=tree.unknown_sources)
    left = (node for position, node in enumerate(tree.nodes) if node.kind is Kind.PROMPT and position not in branch)
    if count := sum(node.uuid not in handled for node in left):
        log.note("rewound", count=count)


def _work_by_opener(tree: Tree) -> dict[int, list[Node]]:
    """The assistant's records under the nearest prompt or command above them.

    Parallel tool calls hang beside the standing branch, so walking it alone would miss some.
    """
    work: dict[int, list[Node]] = defaultdict(list)
    openers: list[int] = []
    for position, node in enumerate(tree.nodes):
        parent = min(tree.parent_of(position), position - 1)
        opens = node.kind in (Kind.PROMPT, Kind.COMMAND)
        above = openers[parent] if parent >= 0 else -1
        openers.append(position if opens else above)
        if node.kind in (Kind.TEXT, Kind.CALL, Kind.RESULT):
            work[openers[-1]].append(node)
    return work


def _turn(prompt: Record, before: Record, work: Iterable[Record], is_planning: bool) -> Turn:
    replies: list[str] = []
    calls: list[str] = []
    writes: dict[str, str] = {}
    succeeded: set[str] = set()
    for record in work:
        content = _content(record)
        if record.get("type") != "assistant":
            succeeded.update(string(r, "tool_use_id") for r in blocks(content, "tool_result") if not r.get("is_error"))
            continue
        replies += texts(content)
        for call in blocks(content, "tool_use"):
            calls.append(describe(string(call, "name"), mapping(call, "input")))
            if call.get("name") in WRITERS and (path := string(mapping(call, "input"), "file_path")):
                writes[string(call, "id")] = absolute(path, string(record, "cwd"))
    return Turn(
        answers_time=moment(before),
        id=string(prompt, "uuid"),
        typed=typed_text(prompt),
        conversation=string(prompt, "sessionId"),
        time=moment(prompt),
        answers="\n\n".join(texts(_content(before))),
        reply="\n\n".join(replies),
        calls=tuple(calls),
        wrote=tuple(dict.fromkeys(path for call_id, path in writes.items() if path and call_id in succeeded)),
        is_read_only=is_planning,
    )


def _content(record: Record) -> object:
    return mapping(record, "message").get("content")
