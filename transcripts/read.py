"""From a file to its new turns, redacted, whichever host wrote it."""

import io
import os
import stat
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..settings.hosts import HOSTS
from .formats import FORMATS
from .header import Header
from .log import Log, first_records, refusal
from .outline import Outline, keep_outline, outline_of
from .prefix import prefix
from .redaction import TEXT_LENGTH, is_cut, redacted
from .turn import Turn

LONG_BYTES = 1 << 20
HEADER_BYTES = 64 << 20


@dataclass(frozen=True)
class Transcript:
    turns: tuple[Turn, ...]
    notes: tuple[str, ...] = ()
    """Sentences for the person on what was skipped."""
    host: str = "plain"
    """The name of the host that wrote it, or `plain`."""
    cwd: str = ""
    """The directory in which the conversation started, if the log says."""
    is_read_only: bool = False
    """Whether the host runs read-only now, if the log says."""


class _EveryTurn:
    def __contains__(self, _: object) -> bool:
        return True


EVERY_TURN = _EveryTurn()
"""As `handled`, when only the facts about a log are wanted."""


def read_transcript(path: Path, handled: Container[str] = (), size: int | None = None) -> Transcript:
    """The turns whose id is not in `handled`, in order. Raises `InputError` if the file is no transcript.

    With `size`, the file is read as it was when it had so many bytes.
    """
    try:
        _check_is_file(path)
        with path.open("rb") as file:
            if size is not None:
                return _read(Log(path, prefix(file, size)), handled)[0]
            length = file.seek(0, io.SEEK_END)
            if length < LONG_BYTES:
                return _read(Log(path, file), handled)[0]
            found, outline = _read_end(path, file, handled) or _read(Log(path, file), handled)
            keep_outline(path, file, length, outline)
            return found
    except (FileNotFoundError, NotADirectoryError):
        folders = ", ".join(f"{host.home}/{host.logs}" for host in HOSTS.values())
        raise refusal("missing", path, folders=folders) from None
    except OSError as error:
        raise refusal("unreadable", path, cause=error.strerror or error) from None


def _read(log: Log, handled: Container[str]) -> tuple[Transcript, Outline]:
    log.unpack()
    log.check_start()
    host = _writer_of(log)
    head = FORMATS[host].header(log.records())
    if head.is_subagent:
        log.note("subagent")
    return _turns(log, host, head, handled)


def _read_end(path: Path, file: BinaryIO, handled: Container[str]) -> tuple[Transcript, Outline] | None:
    """None if the log has to be read whole."""
    known = outline_of(path, file)
    at = known.resume_at(handled) if known else 0
    if not known or not at:
        return None
    head = FORMATS[known.host].header(first_records(file, HEADER_BYTES))
    log = Log(path, file, known.marks[at])
    log.unpack()
    found, end = _turns(log, known.host, head, handled)
    whole = known.joined(at, end)
    return (found, whole) if whole else None


def _turns(log: Log, host: str, head: Header, handled: Container[str]) -> tuple[Transcript, Outline]:
    turns, cut = [], 0
    if not head.is_subagent:
        for turn in FORMATS[host].turns(log, head, handled):
            turns.append(redacted(turn))
            cut += is_cut(turn)
    if cut:
        log.note("cut", count=cut, limit=TEXT_LENGTH)
    notes = tuple(dict.fromkeys(log.notes))
    return Transcript(tuple(turns), notes, host, head.cwd, log.is_read_only), Outline.of(log, host)


def _check_is_file(path: Path) -> None:
    """Opening a pipe would wait for a writer, and a device may never end."""
    mode = os.stat(path).st_mode
    if not stat.S_ISREG(mode):
        raise refusal("directory" if stat.S_ISDIR(mode) else "special", path)


def _writer_of(log: Log) -> str:
    first = None
    for line in log.lines():
        first = first or line
        for host, candidate in FORMATS.items():
            if candidate.recognises(line.record):
                return host
    if first is None:
        raise log.error("empty")
    if first.fault == "long":
        raise log.error("long_line", line=first.number)
    if first.fault == "encoding":
        raise log.error("encoding", line=first.number)
    if first.fault == "unfinished" and first.content.startswith(b"{"):
        raise log.error("no_whole_line")
    raise log.error("unknown_shape", hosts=", ".join(host.title for host in HOSTS.values()))
