"""The native tools `read`, `glob` and `grep`. They need no shell, and see text only after it is redacted."""

import hashlib
import os
import stat
import time
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import regex

from ..policies.reads import Scope
from ..policies.secrets.filter import redact
from ..policies.verdict import Denied
from ..policies.wildcards import expand_braces
from ..settings.messages import say

MAX_FILE = 4 * 1024 * 1024


class Files:
    def __init__(self, scope: Scope, seconds: float) -> None:
        self._scope, self._seconds = scope, seconds
        self._scanned: dict[bytes, str | None] = {}

    def data(self, path: Path, given: str) -> bytes:
        """A checked file's bytes, cut just after `MAX_FILE`."""
        flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        try:
            with open(path, "rb", opener=lambda name, _: os.open(name, flags)) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1 or os.path.realpath(path) != str(path):
                    raise Denied("read.not_plain", path=given)
                return file.read(MAX_FILE + 1)
        except OSError as error:
            raise Denied("read.failed", path=given, cause=error.strerror) from None

    def redacted(self, data: bytes) -> str:
        """The same bytes are scanned once in a run."""
        text, key = data.decode(errors="surrogateescape"), hashlib.sha256(data).digest()
        if key not in self._scanned:
            hidden = redact(text)
            self._scanned[key] = None if hidden == text else hidden
        return self._scanned[key] or text

    def text(self, path: Path, given: str, max_binary: int = 0) -> tuple[str, bool]:
        """A checked file's text with secrets redacted, and whether it held any."""
        data = self.data(path, given)
        if b"\0" in data and (len(data) > max_binary or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))):
            raise Denied("read.binary", path=given)
        if len(data) > MAX_FILE:
            raise Denied("read.too_large", path=given, limit=MAX_FILE)
        text = self.redacted(data)
        return text, text.encode(errors="surrogateescape") != data

    def is_text(self, path: Path) -> bool:
        try:
            self.text(path, path.name)
        except Denied:
            return False
        return True

    def read(self, path: str, line: int = 1) -> str:
        text, _ = self.text(self._scope.content(path, self._scope.start), path)
        return "\n".join(text.removeprefix("\ufeff").split("\n")[max(line - 1, 0) :])

    def glob(self, pattern: str) -> str:
        """`*` stays within a folder, and `**` crosses any number of them."""
        deadline, found = time.monotonic() + self._seconds, set()
        for choice in expand_braces(pattern):
            parts = Path(choice).parts
            fixed = next((depth for depth, part in enumerate(parts) if regex.search(r"[*?[]", part)), len(parts))
            for path, below, shown in self._walk(str(Path(*parts[:fixed])), deadline):
                if (fixed == len(parts) or _matches(parts[fixed:], below.parts)) and os.path.isfile(path):
                    found.add(shown)
        return "\n".join(sorted(found)) or say("read.nothing")

    def grep(self, pattern: str, path: str = ".") -> str:
        try:
            if len(pattern) > 1000 or regex.search(r"\{\d*,?\d{4}|\}[^{]*\)\{", pattern):
                raise regex.error("too large")  # counted repeats are unrolled when a pattern is compiled
            compiled = regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise Denied("read.pattern", cause=error) from None
        deadline, hits = time.monotonic() + self._seconds, []
        for file, below, shown in self._walk(path or ".", deadline):
            try:
                for number, line in enumerate(self.text(file, shown)[0].split("\n"), start=1):
                    if compiled.search(line, timeout=max(deadline - time.monotonic(), 0.001)):
                        hits.append(f"{shown}:{number}:{line[:500].rstrip()}")
            except TimeoutError:
                raise Denied("read.slow", seconds=self._seconds) from None
            except Denied:
                if not below.parts:  # the file was named, and not met in a folder
                    raise
            if len(hits) > 5000:
                break
        return "\n".join(hits) or say("read.nothing")

    def _walk(self, given: str, deadline: float) -> Iterator[tuple[Path, Path, str]]:
        """Each readable file at or under a path: really, below that path, and as the helper should name it."""
        start = self._scope.start
        top = self._scope.content(given, start)
        for path in self._scope.walk(top) if os.path.isdir(top) else [top]:
            if time.monotonic() > deadline:
                raise Denied("read.slow", seconds=self._seconds)
            shown = path.relative_to(start) if path.is_relative_to(start) else path
            yield path, path.relative_to(top), shown.as_posix()


def _matches(patterns: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    """Keeps each number of parts that the patterns so far can cover, so nothing is tried twice."""
    reached = {0}
    for pattern in patterns:
        if pattern == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {depth + 1 for depth in reached if depth < len(parts) and fnmatchcase(parts[depth], pattern)}
    return len(parts) in reached
