"""Turns from a rollout.

A message is logged twice: as an event, which is what the person saw, and as an item, which is what the model saw.
Items of role `user` also hold instructions and command output, so they are read only from a log without events.
"""

import json
import re
from collections.abc import Container, Iterator

from ..fields import Record, mapping, moment, string, texts
from ..header import Header
from ..ids import Ids
from ..log import Log
from ..steps import Mode, Prompt, Rewind, Start, Step, Work, assemble, placed
from ..turn import Turn
from .records import unwrap
from .tools import Tools
from .typed import typed_text

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
PROMPT_EVENTS = ("user_message", "UserMessage")
REPLY_EVENTS = ("agent_message", "AgentMessage", "Plan")
COMPACTION_NOTICE = "Compact task completed"


def turns(log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
    reader = _Reader(log, head)
    steps = (step for line in log.lines() for step in placed(reader.steps(line.record), log, line, reader.carried))
    return assemble(steps, log, head.conversation, handled)


class _Reader:
    def __init__(self, log: Log, head: Header) -> None:
        self._has_events = any(_events(log))
        self._has_reply_events = self._has_events and any(kind in REPLY_EVENTS for kind in _events(log))
        self._started = head.started
        self._tools = Tools(head.cwd)
        self._ids = Ids()
        self._root, self._task, self._is_exec = json.loads(log.start.carried or '["", "", false]')
        self._root = self._root or str(log.path.resolve())
        self._has_prompted = bool(log.start.turn)
        self._is_review_next = False
        self._last_said = ("", "")

    @property
    def carried(self) -> str:
        return json.dumps([self._root, self._task, self._is_exec])

    def steps(self, record: Record) -> Iterator[Step]:
        kind, item = unwrap(record)
        if kind == "session_meta" and not self._has_prompted:
            self._root = string(item, "id") or self._root  # A fork repeats its ancestors' headers, the oldest last.
            self._is_exec = item.get("source") == "exec"
        elif kind == "turn_context":
            self._tools.cwd = string(item, "cwd") or self._tools.cwd
            yield Mode(_is_read_only(item, self._is_exec))
        elif kind == "event_msg":
            yield from self._event(record, item)
        elif kind == "response_item":
            yield from self._item(record, item)

    def _event(self, record: Record, event: Record) -> Iterator[Step]:
        kind = string(event, "type")
        if kind in ("task_started", "turn_started"):
            self._task = _uuid(event, "turn_id")
            yield Start()
        elif kind in PROMPT_EVENTS and event.get("kind") in (None, "plain"):
            parts = _parts(event)
            if not self._is_twin(kind, parts):
                typed = "" if self._is_review_next else typed_text(parts, is_vouched=True)
                self._is_review_next = False
                yield self._prompt(record, _uuid(event, "id"), parts, typed)
        elif kind in REPLY_EVENTS:
            parts = _parts(event)
            if not self._is_twin(kind, parts) and parts != [COMPACTION_NOTICE]:
                yield Work(text="\n\n".join(parts))
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self._is_review_next = kind == "entered_review_mode"  # Codex writes the reviewer's prompt.
            yield Start()
        elif kind == "thread_rolled_back" and isinstance(count := event.get("num_turns"), int):
            yield Rewind(count)
        else:
            yield from self._tools.work(event)

    def _item(self, record: Record, item: Record) -> Iterator[Step]:
        if item.get("role") == "user" and not self._has_events:
            parts = _parts(item)
            if typed := typed_text(parts, is_vouched=False):
                yield self._prompt(record, "", parts, typed)
        elif item.get("role") == "assistant" and not self._has_reply_events:
            yield Work(text="\n\n".join(_parts(item)))
        else:
            yield from self._tools.work(item)

    def _prompt(self, record: Record, name: str, parts: list[str], typed: str) -> Prompt:
        """A fork stamps what it copies with a new time, so the time is no part of an id."""
        self._has_prompted = True
        return Prompt(name or self._ids.of(self._task or self._root, *parts), typed, moment(record) or self._started)

    def _is_twin(self, kind: str, parts: list[str]) -> bool:
        """Whether this event only repeats the one before it, in the other spelling of its kind."""
        last_kind, last_text = self._last_said
        text = "".join("".join(parts).split())
        is_twin = text == last_text and kind != last_kind and (kind in PROMPT_EVENTS) == (last_kind in PROMPT_EVENTS)
        self._last_said = ("", "") if is_twin else (kind, text)
        return is_twin and bool(last_kind)


def _events(log: Log) -> Iterator[str]:
    return (string(event, "type") for kind, event in map(unwrap, log.records()) if kind == "event_msg")


def _parts(message: Record) -> list[str]:
    return texts(message.get("content") or message.get("message") or message.get("text"))


def _uuid(record: Record, key: str) -> str:
    """Any other id is a counter, which the next conversation starts again."""
    return name if UUID.fullmatch(name := string(record, key)) else ""


def _is_read_only(context: Record, is_exec: bool) -> bool:
    """`codex exec` falls back on a read-only profile when nobody chose a sandbox. A chosen one names no profile."""
    policy = {} if is_exec and context.get("active_permission_profile") else mapping(context, "sandbox_policy")
    is_planning = mapping(context, "collaboration_mode").get("mode") == "plan"
    return is_planning or "read-only" in (policy.get("type"), policy.get("mode"))
