"""The memories that bear on a prompt. The host waits for this, so it imports nothing that takes time."""

import os
import sqlite3
from collections.abc import Container

from ..memory.search import cache
from ..memory.search.fit import fitting
from ..memory.search.index import NAME, Entry, Index
from ..memory.search.listing import listing

LOCK_SECONDS = 0.05
INDEXING_SECONDS = 0.15
"""What is left over waits for the next prompt, a search or the worker."""


class Recalled:
    def __init__(self, key: str, path: str, modified: float, text: str) -> None:
        self.key = key
        """The path and a hash of the content, so that an edited memory is a new one."""
        self.path, self.modified = path, modified
        self.text = text
        """The description and the body, whole and without secrets."""


def choose(folder: str, state: str, prompt: str, given: Container[str], limit: int = 5) -> list[Recalled]:
    """Best first, without the keys in `given`. None when nothing fits, and none when the folder cannot be read."""

    def fitting_in(kept: str | None) -> list[Entry]:
        with Index(folder, files, kept, LOCK_SECONDS) as index:
            index.catch_up(INDEXING_SECONDS, prompt)
            return fitting(index, prompt)

    try:
        files = listing(folder := os.path.realpath(folder))
        entries = cache.retried(state, NAME, fitting_in) if files else []
    except (OSError, sqlite3.Error):
        return []
    found = [Recalled(f"{entry.path}:{entry.digest}", entry.path, entry.modified, _text(entry)) for entry in entries]
    return [recalled for recalled in found if recalled.key not in given][: max(limit, 0)]


def _text(entry: Entry) -> str:
    return entry.body if entry.description in entry.body else f"{entry.description}\n\n{entry.body}".strip()
