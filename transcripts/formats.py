"""The log formats, and what each must offer."""

from collections.abc import Container, Iterator
from typing import Protocol

from . import claude_code, codex, dsh, pi, plain
from .fields import Record
from .header import Header
from .log import Log
from .turn import Turn


class Format(Protocol):
    """The module of a log format."""

    HOST: str

    def recognises(self, record: Record) -> bool:
        """Whether this record shows that the log is of this format."""

    def header(self, records: Iterator[Record]) -> Header:
        """Take no more records than it needs."""

    def turns(self, log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
        """The turns not yet handled, in order, with nothing redacted or shortened."""


FORMATS: tuple[Format, ...] = (claude_code, codex, dsh, pi, plain)
