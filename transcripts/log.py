"""A JSON Lines file, read one line at a time, with what had to be skipped."""

import codecs
import io
import json
import math
import re
from bisect import bisect
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from ..settings.errors import InputError
from ..settings.files import is_utf16
from ..settings.messages import say
from .fields import Record, encodable

HEAD_BYTES = 4096
LINES_NAMED = 5
LINE_BYTES = 64 << 20
LINE_VALUES = 1_000_000
"""A parsed value takes some thirty times the room of its text."""
MOST_DAMAGED = 10_000
ZSTD_START = b"\x28\xb5\x2f\xfd"
# An array, or a first line that opens something which later lines go on with.
DOCUMENT_START = re.compile(rb"\[\s*[{\]]|\[\s*\Z|\{(?:[^\n]*[\[{,])?[ \t\r]*\n")

Fault = Literal["encoding", "syntax", "unfinished", "long"]


class Line(NamedTuple):
    number: int
    offset: int
    content: bytes
    """Without byte order mark, line end or surrounding space."""
    record: Record
    """Empty if there is a fault."""
    fault: Fault | None


class Mark(NamedTuple):
    """The line on which a turn begins."""

    turn: str = ""
    number: int = 1
    offset: int = 0
    carried: str = ""
    """What the format's reader needs to know of the lines before."""
    frame: int = 0
    frame_offset: int = 0
    """In a packed log: where the line's frame is in the file, and where that frame's text begins."""


@dataclass
class Log:
    path: Path
    file: BinaryIO
    start: Mark = field(default_factory=Mark)
    """The lines before it are not read."""
    marks: list[Mark] = field(default_factory=list)
    """Of the turns that stand, handled or not."""
    prompts: set[str] = field(default_factory=set)
    """The ids that may count repeats, those of rewound prompts included."""
    frames: list[tuple[int, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_read_only: bool = False
    """The last mode that it records."""

    def unpack(self) -> None:
        """If the file is packed, read the text of its whole frames from now on."""
        if not _is_packed(self.file):
            return
        from . import packed

        if self.start.frame:
            self.file.seek(self.start.frame)
            self.file = io.BytesIO(self.file.read())
        size, fault, frames = packed.measure(self.file)
        self.frames = [(text + self.start.frame_offset, at + self.start.frame) for text, at in frames]
        if fault and (fault == "too_large" or not size):
            raise self.error("no_whole_line" if fault == "unfinished_frame" else fault)
        if fault:
            self.note(fault)
        self.file = packed.unpacked(self.file, size)

    def check_start(self) -> None:
        """Refuse a file whose first bytes show that it is not JSON Lines in UTF-8."""
        self.file.seek(0)
        head = self.file.read(HEAD_BYTES)
        if is_utf16(head):
            raise self.error("utf16")
        head = head.removeprefix(codecs.BOM_UTF8).lstrip()
        if b"}\r{" in head:
            raise self.error("returns")
        if b"\0" in head and not head.startswith(b'{"'):
            raise self.error("binary")
        if DOCUMENT_START.match(head):
            raise self.error("document")

    def lines(self) -> Iterator[Line]:
        """Every line that is not blank, from the start. Reading to the end notes the faulty ones."""
        damaged = []
        offset = self.start.offset
        self._seek(offset)
        for number, (raw, size) in enumerate(_bounded(self.file), self.start.number):
            if size > LINE_BYTES:
                self.note("long_line", line=number)
                yield Line(number, offset, raw, {}, "long")
            elif content := raw.removeprefix(codecs.BOM_UTF8).strip():
                line = Line(number, offset, content, *_parse(content, ended=raw.endswith(b"\n")))
                if line.fault == "unfinished":
                    self.note("unfinished", line=number)
                    yield line
                    break  # The rest of it may arrive meanwhile, and is no line of its own.
                if line.fault == "long":
                    self.note("long_line", line=number)
                elif line.fault:
                    damaged.append(number)
                    if len(damaged) > MOST_DAMAGED:
                        raise self.error("mostly_damaged", count=MOST_DAMAGED)
                yield line
            offset += size
        if damaged:
            named = ", ".join(map(str, damaged[:LINES_NAMED])) + (", …" if damaged[LINES_NAMED:] else "")
            self.note("damaged", count=len(damaged), lines=named)

    def records(self) -> Iterator[Record]:
        """A look ahead from the start, which notes nothing. Not to be called while `lines` is being read."""
        self._seek(self.start.offset)
        return _records(raw for raw, _ in _bounded(self.file))

    def record_at(self, offset: int) -> Record:
        """Read a record again. Not to be called while `lines` is being read."""
        self._seek(offset)
        record, fault = _parse(self.file.readline(LINE_BYTES).removeprefix(codecs.BOM_UTF8), ended=True)
        if fault:
            raise self.error("rewritten")
        return record

    def mark(self, turn: str, number: int, offset: int, carried: str = "") -> None:
        text, frame = self.frames[bisect(self.frames, (offset, math.inf)) - 1] if self.frames else (0, 0)
        self.marks.append(Mark(turn, number, offset, carried, frame, text))

    def is_before_start(self, link: str, seen: Container[str]) -> bool:
        """A record that hangs from an unread one is taken for a root, so that a rewind to there shows in the marks."""
        return bool(self.start.turn and link) and link not in seen

    def _seek(self, offset: int) -> None:
        self.file.seek(offset - self.start.frame_offset)

    def note(self, name: str, /, **values: object) -> None:
        self.notes.append(say(f"transcript.{name}", path=encodable(str(self.path)), **values))

    def error(self, name: str, /, **values: object) -> InputError:
        return refusal(name, self.path, **values)


def refusal(name: str, path: Path, /, **values: object) -> InputError:
    return InputError(f"transcript.{name}", path=encodable(str(path)), **values)


def first_records(file: BinaryIO, size: int) -> Iterator[Record]:
    """The records in the first `size` bytes of a log's text, read only as they are asked for."""
    if _is_packed(file):
        from . import packed

        file = packed.unpacked(file, size)
    else:
        file.seek(0)
    return _records(iter(lambda: file.readline(max(size - file.tell(), 0)), b""))


def _is_packed(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(len(ZSTD_START)) == ZSTD_START


def _bounded(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each line and its size. Of one that is too long, only the start is held."""
    while raw := file.readline(LINE_BYTES + 1):
        if (size := len(raw)) > LINE_BYTES:
            raw, rest = raw[:HEAD_BYTES], raw[-1:]
            while not rest.endswith(b"\n") and (rest := file.readline(1 << 20)):
                size += len(rest)
        yield raw, size


def _records(lines: Iterable[bytes]) -> Iterator[Record]:
    return (record for raw in lines if (record := _parse(raw.removeprefix(codecs.BOM_UTF8), ended=True)[0]))


def _parse(content: bytes, *, ended: bool) -> tuple[Record, Fault | None]:
    if len(content) > LINE_VALUES and sum(map(content.count, (b",", b"[", b"{"))) > LINE_VALUES:
        return {}, "long"
    try:
        value: Any = json.loads(content.decode("utf-8"))
    except UnicodeDecodeError as error:
        cut_character = not ended and error.end == len(content)
        return {}, "unfinished" if cut_character else "encoding"
    except (ValueError, RecursionError):
        return {}, "syntax" if ended else "unfinished"
    return (value, None) if isinstance(value, dict) else ({}, "syntax")
