"""A made-up host's logs: a header that names the conversation and its folder, then one line for each message."""

from collections.abc import Container, Iterator
from pathlib import Path

from .fields import Record, moment, string
from .folders import json_lines_under
from .header import Header
from .log import Log
from .steps import Prompt, Step, Work, assemble, placed
from .turn import Turn


def logs_in(folder: Path) -> Iterator[Path]:
    return json_lines_under(folder, depth=0)


def recognises(record: Record) -> bool:
    return "acme_chat" in record


def header(records: Iterator[Record]) -> Header:
    first = next(records, {})
    return Header(string(first, "acme_chat"), string(first, "folder"))


def turns(log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
    steps = (step for line in log.lines() for step in placed(_steps(line.record), log, line))
    return assemble(steps, log, head.conversation, handled)


def _steps(record: Record) -> Iterator[Step]:
    if typed := string(record, "person"):
        yield Prompt(string(record, "id"), typed, moment(record))
    if text := string(record, "robot"):
        yield Work(text=text)
