"""The log formats, and what each must offer."""

from collections.abc import Container, Iterator
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from ..settings.hosts import HOSTS
from . import plain
from .fields import Record
from .header import Header
from .log import Log
from .turn import Turn


class Format(Protocol):
    """The module of a log format."""

    def recognises(self, record: Record) -> bool:
        """Whether this record shows that the log is of this format."""

    def header(self, records: Iterator[Record]) -> Header:
        """Take no more records than it needs."""

    def turns(self, log: Log, head: Header, handled: Container[str]) -> Iterator[Turn]:
        """The turns not yet handled, in order, with nothing redacted or shortened."""


class HostFormat(Format, Protocol):
    def logs_in(self, folder: Path) -> Iterator[Path]:
        """The files that may be conversations, given the host's folder of logs."""


OF_HOSTS = {name: cast(HostFormat, import_module(host.module_in(__package__))) for name, host in HOSTS.items()}
FORMATS: dict[str, Format] = {**OF_HOSTS, "plain": plain}
