"""Where the turns of a long log begin, kept so that a new turn costs only the reading of the log's end.

An outline holds ids and offsets and no text. It is derived: without it, or if it does not fit, the log is read whole.
"""

import hashlib
import json
import os
import time
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..settings import places
from .log import Log, Mark

SAMPLE_BYTES = 1 << 16
OVERLAP = 2
"""So many handled turns are read again. They hold what the next one answers, and show that the end reads the same."""
KEPT_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Outline:
    host: str
    marks: list[Mark]
    others: list[str]
    """The ids of the prompts that are no turns."""

    @classmethod
    def of(cls, log: Log, host: str) -> "Outline":
        return cls(host, log.marks, list(log.prompts - {mark.turn for mark in log.marks}))

    def resume_at(self, handled: Container[str]) -> int:
        """The position of the mark from which to read. 0 means all of the log."""
        first_new = next((at for at, mark in enumerate(self.marks) if mark.turn not in handled), len(self.marks))
        return max(first_new - OVERLAP, 0)

    def joined(self, at: int, end: "Outline") -> "Outline | None":
        """That of the whole log, unless its end depends on what comes before: a rewind, or a repeated id."""
        known = [(mark.turn, mark.offset) for mark in self.marks[at:]]
        is_same = [(mark.turn, mark.offset) for mark in end.marks[: len(known)]] == known
        before = {*self.others, *(mark.turn for mark in self.marks[:at])}
        is_fresh = before.isdisjoint([*end.others, *(mark.turn for mark in end.marks)])
        if is_same and is_fresh:
            return Outline(self.host, self.marks[:at] + end.marks, self.others + end.others)
        return None


def outline_of(path: Path, file: BinaryIO) -> Outline | None:
    """If the log has only grown since."""
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        kept = json.loads(_file_of(path).read_bytes())
        if kept["sample"] == _sample(file, kept["size"]):
            return Outline(kept["host"], [Mark(*mark) for mark in kept["marks"]], kept["others"])
    return None


def keep_outline(path: Path, file: BinaryIO, size: int, outline: Outline) -> None:
    with suppress(OSError):
        folder, kept = places.private_folder("state", "outlines"), _file_of(path)
        if not kept.exists():
            _prune(folder)
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(vars(outline) | {"size": size, "sample": _sample(file, size)}), "utf-8")
        draft.replace(kept)


def _prune(folder: Path) -> None:
    for old in folder.iterdir():
        if old.stat().st_mtime < time.time() - KEPT_SECONDS:
            old.unlink()


def _file_of(path: Path) -> Path:
    return places.home() / "state" / "outlines" / hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]


def _sample(file: BinaryIO, size: int) -> str:
    digest = hashlib.sha256()
    for start in (0, size // 2, max(size - SAMPLE_BYTES, 0)):
        file.seek(start)
        digest.update(file.read(min(SAMPLE_BYTES, size - start)))
    return digest.hexdigest()
