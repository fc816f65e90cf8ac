"""Searching a memory folder, and keeping or removing what is derived for that."""

import os
import shutil
from dataclasses import dataclass, field

from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ..store import Memory
from . import cache, ranking
from .index import NAME, Index
from .listing import listing
from .passages import snippet

MODES = ("keyword", "semantic", "deep")


@dataclass(frozen=True)
class Hit:
    path: str
    score: float
    description: str
    snippet: str


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    """Best first, and without secrets."""
    notes: list[str] = field(default_factory=list)
    """What was missing, and how to get it."""


def search(memory: Memory, query: str, mode: str = "keyword", limit: int = 5) -> Found:
    if mode not in MODES:
        raise InputError("search.bad_mode", mode=mode, modes=", ".join(MODES))

    def run(state: str | None) -> Found:
        notes = [] if state else [say("search.not_kept", folder=memory.state / cache.FOLDER)]
        with _open(memory, state) as index:
            index.catch_up()
            best = _ranked(index, query, mode, max(limit, 0), notes)
        words = query[: ranking.QUERY_CHARACTERS]
        return Found(
            [Hit(r.entry.path, round(r.score, 4), r.entry.description, snippet(r.text, words)) for r in best], notes
        )

    return cache.retried(str(memory.state), NAME, run)


def refresh(memory: Memory) -> None:
    """Bring the keyword index up to date. It downloads nothing, and leaves the vectors to a search."""

    def run(state: str | None) -> None:
        if state:
            with _open(memory, state) as index:
                index.catch_up()

    cache.retried(str(memory.state), NAME, run)


def erase(memory: Memory) -> None:
    """Remove the index and the vectors. The next search begins them afresh."""
    if (folder := memory.state / cache.FOLDER).is_symlink() or folder.is_file():
        folder.unlink()
    elif os.path.lexists(folder):
        shutil.rmtree(folder)


def _open(memory: Memory, state: str | None) -> Index:
    try:
        files = listing(str(memory.folder))
    except OSError as error:
        raise DreamwardError("memory.unreadable_folder", folder=memory.folder, cause=error.strerror) from None
    return Index(str(memory.folder), files, state, cache.PATIENCE)


def _ranked(index: Index, query: str, mode: str, limit: int, notes: list[str]) -> list[ranking.Ranked]:
    try:
        if mode == "semantic":
            return ranking.semantic(index, query, limit)
        if mode == "deep":
            return ranking.deep(index, query, limit, notes)
    except ImportError as error:
        notes.append(f"{say('search.by_keyword')} {say('search.no_extra', package=error.name or error)}")
    except DreamwardError as error:
        notes.append(f"{say('search.by_keyword')} {error}")
    return ranking.keyword(index, query, limit)
