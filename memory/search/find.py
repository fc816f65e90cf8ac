"""Searching a memory folder."""

import shutil
import sqlite3
from dataclasses import dataclass, field

from ..store import Memory
from . import cache
from .index import NAME, Index
from .keyword import terms_in


@dataclass(frozen=True)
class Hit:
    path: str
    score: float
    description: str
    snippet: str


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def search(memory: Memory, query: str, mode: str = "keyword", limit: int = 5) -> Found:
    with _index(memory) as index:
        best = [(index.entry(number), score) for number, score in index.best(terms_in(index, query), limit)]
    return Found([Hit(e.path, score, e.description, e.body[:200]) for e, score in best if e])


def refresh(memory: Memory) -> None:
    with _index(memory):
        pass


def erase(memory: Memory) -> None:
    shutil.rmtree(memory.state / cache.FOLDER, ignore_errors=True)


def _index(memory: Memory) -> Index:
    try:
        index = Index(str(memory.folder), str(memory.state), 10)
    except sqlite3.DatabaseError:
        cache.discard(str(memory.state), NAME)
        index = Index(str(memory.folder), str(memory.state), 10)
    index.catch_up()
    return index
