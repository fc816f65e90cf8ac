"""Which end users have work to come, and when. It is kept on disk only, so that idle users take no memory."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from .homes import KEY, Homes

KINDS = ("turns", "dream")


@dataclass(frozen=True)
class Entry:
    key: str
    kind: str
    due: float


class Schedule:
    """An entry is a file, and its time is when it is due. So several processes can share one root."""

    def __init__(self, homes: Homes) -> None:
        self._homes, self._folder = homes, homes.root / "due"

    def put(self, key: str, kind: str, seconds: float) -> None:
        file, due = self._homes.private("due", kind) / key, time.time() + seconds
        file.touch(0o600)
        with suppress(FileNotFoundError):
            os.utime(file, (due, due))

    def remove(self, key: str, *kinds: str) -> None:
        for kind in kinds or KINDS:
            (self._folder / kind / key).unlink(missing_ok=True)

    def entries(self, *kinds: str) -> Iterator[Entry]:
        for kind in kinds:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self._folder / kind) as files:
                for file in (file for file in files if re.fullmatch(KEY, file.name)):
                    with suppress(FileNotFoundError):
                        yield Entry(file.name, kind, file.stat().st_mtime)
