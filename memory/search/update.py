"""Bringing the index into step with the folder, a few files at a time, so that no reader waits long."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from . import cache
from .listing import Stamp, fingerprint
from .passages import is_foreign
from .words import pairs, runs

BATCH = 200
GLANCING_SECONDS = 0.4
HURRIED_BYTES = 300_000
"""A larger file takes too long to scan for secrets when somebody waits."""


def update(
    database: sqlite3.Connection, folder: str, files: dict[str, Stamp], seconds: float | None, wanted: str
) -> None:
    names = {path: hashlib.sha256(os.fsencode(path)).digest()[:16] for path in files}  # a name may hold a secret
    known = {name: row for name, *row in database.execute("SELECT name, stamp, settled, digest FROM files")}
    due = [path for path, name in names.items() if known.get(name, [])[:2] != [hash(files[path]), True]]
    with _writing(database):
        for name in known.keys() - names.values():
            _remove(database, name)
        if not database.execute("SELECT 1 FROM lexicon").fetchone():
            from .lexicon import copy_into

            copy_into(database)
    left = len(due)
    if seconds is not None:
        due = [path for path in due if files[path][2] <= HURRIED_BYTES]
    if due:
        from . import reading  # the secret scanner and the YAML parser

        if seconds is not None and len(due) > 20:
            due = _likeliest_first(folder, due, wanted)
    deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
    batch = []
    for count, path in enumerate(due, start=1):
        settled = _is_settled(files[path])
        text = reading.text_of(folder, path)
        digest = hashlib.sha256(text.encode()).hexdigest()[:20]
        is_same = known.get(names[path], [])[2:] == [digest]
        batch.append((names[path], hash(files[path]), settled, digest, None if is_same else reading.parts(path, text)))
        left -= settled
        is_last = count == len(due) or time.monotonic() > deadline
        if is_last or len(batch) == BATCH:
            terms = iter(reading.terms_of([texts for *_, texts in batch if texts]))
            with _writing(database):
                for *row, texts in batch:
                    _store(database, row, texts, next(terms) if texts else [])
            batch = []
        if is_last:
            break
    if not left:
        with _writing(database):
            # Another process may have indexed another state of the folder meanwhile.
            stamps = dict(database.execute("SELECT name, stamp FROM files"))
            if stamps == {name: hash(files[path]) for path, name in names.items()}:
                database.execute("INSERT INTO covered VALUES (?)", (fingerprint(files),))


@contextmanager
def _writing(database: sqlite3.Connection) -> Iterator[None]:
    with cache.writing(database):
        database.execute("DELETE FROM covered")
        yield


def _is_settled(stamp: Stamp) -> bool:
    """A second edit within one tick of the file system's clock leaves the stamp as it is. Such a file is read again."""
    tick = 2.1e9 if stamp[1] % 10**7 == 0 and stamp[0] % 10**7 == 0 else 2e7
    return all(abs(time.time_ns() - changed) > tick for changed in stamp[:2])


def _store(database: sqlite3.Connection, row: list[object], texts: list[str] | None, terms: list[str]) -> None:
    name, stamp, settled, digest = row
    if texts is None:
        database.execute(
            "UPDATE files SET stamp=?, settled=? WHERE name=? AND digest=?", (stamp, settled, name, digest)
        )
        return
    _remove(database, name)
    foreign = is_foreign(" ".join(texts[3:])[:4000]) if texts else None
    number = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", (*row, foreign)).lastrowid
    if texts:
        database.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", (number, *texts))
        query = "INSERT INTO terms (rowid, title, description, body, marks) VALUES (?, ?, ?, ?, ?)"
        database.execute(query, (number, *terms))


def _remove(database: sqlite3.Connection, name: object) -> None:
    for (number,) in database.execute("SELECT id FROM files WHERE name = ?", (name,)).fetchall():
        for table in ("files", "texts", "terms"):
            database.execute(f"DELETE FROM {table} WHERE rowid = ?", (number,))


def _likeliest_first(folder: str, paths: list[str], wanted: str) -> list[str]:
    """Reading a file is quick beside scanning it, so a glance at each finds those that hold the rare words."""
    from .reading import glance

    deadline = time.monotonic() + GLANCING_SECONDS
    words = list(dict.fromkeys(word[:6] for run in runs(f"{wanted[-200:]} {wanted[:400]}") for word in pairs(run)))
    texts = {path: glance(folder, path) for path in paths if time.monotonic() < deadline}
    scores = dict.fromkeys(paths, 0.0)
    for word in words:
        holders = [path for path, text in texts.items() if word in text]
        for path in holders:
            scores[path] += 1 / len(holders)
    return sorted(paths, key=lambda path: -scores[path])
