"""Bringing the index into step with the folder, a few files at a time, so that no reader waits long."""

import hashlib
import math
import os
import sqlite3
import time
from collections.abc import Iterator
from itertools import islice

from ...settings.progress import counted
from . import cache, reading
from .lexicon import copy_into
from .listing import FINE_TICK, Stamp, fingerprint, is_settled
from .passages import is_foreign

BATCH = 200
AT_LEAST = 20
"""So many files are read whatever the time, as loading the secret filter may take all of it."""
HURRIED_BYTES = 200_000
"""A larger file takes too long to scan for secrets when somebody waits."""

Read = tuple[bytes, int, bool, str, list[str] | None]
"""A file's name, stamp, whether that is settled, its digest, and its parts unless the index has them."""


def update(
    database: sqlite3.Connection, folder: str, files: dict[str, Stamp], seconds: float | None, wanted: str
) -> None:
    names = {path: hashlib.sha256(os.fsencode(path)).digest()[:16] for path in files}  # a name may hold a secret
    digests = dict(database.execute("SELECT name, digest FROM files"))
    with _writing(database):
        for name in digests.keys() - names.values():
            _remove(database, name)
        if not database.execute("SELECT 1 FROM lexicon").fetchone():
            copy_into(database)

    def behind() -> list[str]:
        stamps = dict(database.execute("SELECT name, stamp FROM files WHERE settled"))
        return [path for path, name in names.items() if stamps.get(name) != hash(files[path])]

    def read(paths: list[str]) -> Iterator[Read]:
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        for count, path in enumerate(counted("indexing", paths), 1):
            settled, text = is_settled(files[path]), reading.text_of(folder, path)
            digest = hashlib.sha256(text.encode()).hexdigest()[:20]
            parts = None if digests.get(names[path]) == digest else reading.parts(path, text)
            yield names[path], hash(files[path]), settled, digest, parts
            if count >= AT_LEAST and time.monotonic() > deadline:
                return

    due = [path for path in behind() if seconds is None or files[path][2] <= HURRIED_BYTES]
    if not all(is_settled(files[path]) for path in due):
        time.sleep(FINE_TICK)
    rows = read(reading.likeliest_first(folder, due, wanted) if wanted and len(due) > AT_LEAST else due)
    while batch := list(islice(rows, BATCH)):
        terms = iter(reading.terms_of([parts for *_, parts in batch if parts]))
        with _writing(database):
            for row in batch:
                _store(database, row, next(terms) if row[-1] else [])
    with _writing(database):  # asked anew, as another process may have indexed another state of the folder meanwhile
        left = behind()
        if all(files[path][2] > HURRIED_BYTES for path in left):
            database.execute("INSERT INTO covered VALUES (?, ?)", (fingerprint(files), not left))


def _writing(database: sqlite3.Connection) -> sqlite3.Connection:
    cache.writing(database).execute("DELETE FROM covered")
    return database


def _store(database: sqlite3.Connection, row: Read, terms: list[str]) -> None:
    name, stamp, settled, digest, parts = row
    if parts is None:
        query = "UPDATE files SET stamp = ?, settled = ? WHERE name = ? AND digest = ?"
        database.execute(query, (stamp, settled, name, digest))
        return
    _remove(database, name)
    foreign = is_foreign(" ".join(parts[3:])[:4000]) if parts else None
    number = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", (*row[:4], foreign)).lastrowid
    if parts:
        database.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", (number, *parts))
        query = "INSERT INTO terms (rowid, title, description, body, marks) VALUES (?, ?, ?, ?, ?)"
        database.execute(query, (number, *terms))


def _remove(database: sqlite3.Connection, name: bytes) -> None:
    for (number,) in database.execute("SELECT id FROM files WHERE name = ?", (name,)).fetchall():
        for table in ("files", "texts", "terms"):
            database.execute(f"DELETE FROM {table} WHERE rowid = ?", (number,))
