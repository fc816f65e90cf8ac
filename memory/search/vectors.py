"""The vectors of a folder's passages. Each file is embedded once for each model, and again when it changes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from ...settings.progress import report
from . import cache, models
from .bert import Floats
from .index import Index
from .passages import is_foreign, passages

NAME = "vectors.db"
FORMAT = 1
BATCH = 32
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest TEXT, rows BLOB, UNIQUE (model, digest));"


def by_meaning(index: Index, query: str, most: int) -> dict[int, tuple[float, int]]:
    """For the nearest files, best first: the cosine of the nearest passage, and which passage that is."""
    rows = index.database.execute("SELECT id, digest, is_foreign FROM files WHERE is_foreign NOT NULL").fetchall()
    if not rows:
        return {}
    model = models.MULTILINGUAL if is_foreign(query) or any(row[2] for row in rows) else models.ENGLISH
    wanted = models.embed(model, [query])[0]
    digests = {number: digest for number, digest, _ in rows}
    stored = cache.retried(index.state, NAME, lambda state: _stored(index, state, model, digests))
    numbers = [number for number, digest in digests.items() if digest in stored]
    if not numbers:
        return {}
    blobs = [stored[digests[number]] for number in numbers]
    cosines = np.nan_to_num(np.frombuffer(b"".join(blobs), np.float32).reshape(-1, models.DIMENSIONS) @ wanted)
    ends = np.cumsum([0, *map(len, blobs)]) // (4 * models.DIMENSIONS)
    best = np.maximum.reduceat(cosines, ends[:-1])
    return {
        numbers[at]: (float(best[at]), int(cosines[ends[at] : ends[at + 1]].argmax()))
        for at in np.argsort(-best, kind="stable")[:most]
    }


def _stored(index: Index, state: str | None, model: str, digests: dict[int, str]) -> dict[str, bytes]:
    with closing(cache.connect(state, NAME, _SCHEMA, FORMAT, cache.PATIENCE)) as database:
        stored = dict(database.execute("SELECT digest, rows FROM vectors WHERE model = ?", (model,)))
        if not all(
            type(rows) is bytes and rows and len(rows) % (4 * models.DIMENSIONS) == 0 for rows in stored.values()
        ):
            raise sqlite3.DatabaseError("no vectors")
        if gone := stored.keys() - digests.values():
            with cache.writing(database):
                database.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in gone])
        for batch in _embedded(index, model, [number for number, digest in digests.items() if digest not in stored]):
            with cache.writing(database):  # batch by batch, so that an interrupted first search is not begun again
                database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", [(model, *row) for row in batch.items()])
            stored |= batch
    return stored


def _embedded(index: Index, model: str, numbers: list[int]) -> Iterator[dict[str, bytes]]:
    for start in range(0, len(numbers), BATCH):
        report("embedding", start, len(numbers))
        entries = filter(None, map(index.entry, numbers[start : start + BATCH]))
        pieces = {entry.digest: passages(entry) for entry in entries}
        rows = _rows(model, [text for texts in pieces.values() for text in texts])
        yield {digest: b"".join(next(rows).tobytes() for _ in texts) for digest, texts in pieces.items()}


def _rows(model: str, texts: list[str]) -> Iterator[Floats]:
    for start in range(0, len(texts), BATCH):
        yield from models.embed(model, texts[start : start + BATCH])
