"""The memories that bear on a prompt. The host waits for this, so it imports nothing that takes time."""

import sqlite3
from collections.abc import Container

from ..memory.search.index import Index
from ..memory.search.keyword import terms_in


class Recalled:
    def __init__(self, key: str, path: str, modified: float, text: str) -> None:
        self.key, self.path, self.modified, self.text = key, path, modified, text


def choose(folder: str, state: str, prompt: str, given: Container[str], limit: int = 5) -> list[Recalled]:
    try:
        with Index(folder, state, 0.05) as index:
            index.catch_up(0.25, prompt)
            entries = [index.entry(number) for number, _ in index.best(terms_in(index, prompt), limit)]
    except (OSError, sqlite3.Error):
        return []
    found = [
        Recalled(f"{e.path}:{e.digest}", e.path, e.modified, f"{e.description}\n\n{e.body}".strip())
        for e in entries
        if e and e.kind == "memory"
    ]
    return [recalled for recalled in found if recalled.key not in given]
