"""The memories that bear on a prompt. The host waits for this, so it imports nothing that takes time."""

import os
import re
import sqlite3
from collections.abc import Container

from ..memory.search import cache
from ..memory.search.fit import fitting
from ..memory.search.index import NAME, Entry, Index
from ..memory.search.listing import listing

HITS = 3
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
    found = map(_whole, _fitting(folder, state, prompt))
    return [recalled for recalled in found if recalled.key not in given][: max(limit, 0)]


def top_hits(folder: str, state: str, prompt: str, given: Container[str]) -> list[Recalled]:
    """The same for the best few among memories and journals. Of a journal, only the entry that fits best."""
    entries = _fitting(folder, state, prompt, with_journals=True)[:HITS]
    found = (_whole(entry) if entry.kind == "memory" else _one_entry(entry, prompt) for entry in entries)
    return [recalled for recalled in found if recalled.key not in given]


def _fitting(folder: str, state: str, prompt: str, with_journals: bool = False) -> list[Entry]:
    def fitting_in(kept: str | None) -> list[Entry]:
        with Index(folder, files, kept, LOCK_SECONDS) as index:
            index.catch_up(INDEXING_SECONDS, prompt)
            return fitting(index, prompt, with_journals)

    try:
        folder = os.path.realpath(folder)
        files = listing(folder)
        return cache.retried(state, NAME, fitting_in) if files else []
    except (OSError, sqlite3.Error):
        return []


def _whole(entry: Entry) -> Recalled:
    text = entry.body if entry.description in entry.body else f"{entry.description}\n\n{entry.body}".strip()
    return Recalled(f"{entry.path}:{entry.digest}", entry.path, entry.modified, text)


def _one_entry(journal: Entry, prompt: str) -> Recalled:
    from ..memory.format.stamps import STAMP
    from ..memory.search.passages import LENGTH, nearest, snippet

    entries = re.sub(STAMP, lambda stamp: f"\0{stamp[0]}", journal.body).split("\0")
    text = nearest([entry.strip() for entry in entries if entry.strip()], prompt[:1000])
    text = text if len(text) <= LENGTH else snippet(text, prompt[:1000])
    return Recalled(f"{journal.path}:{text}", journal.path, journal.modified, text)
