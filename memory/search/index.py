"""The keyword index of one memory folder. While no file has changed, using it imports nothing that takes time."""

import os
import sqlite3

from . import cache
from .listing import Stamp, fingerprint

NAME = "index.db"
FORMAT = 4
FIELDS = {"title": 2.0, "description": 2.0, "body": 1.0, "marks": 2.0}
"""How much a word counts in each part of a file."""

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE NOT NULL, stamp INTEGER NOT NULL, settled INTEGER NOT NULL,
    digest TEXT NOT NULL, is_foreign INTEGER);
CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY, path TEXT, kind TEXT, title TEXT, description TEXT, body TEXT);
CREATE INDEX IF NOT EXISTS other_kinds ON texts (kind) WHERE kind != 'memory';
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5({", ".join(FIELDS)}, tokenize=ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS holders USING fts5vocab(terms, row);
CREATE TABLE IF NOT EXISTS lexicon (stem TEXT PRIMARY KEY, class TEXT, kin TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS grammar (word TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS covered (fingerprint TEXT, is_whole INTEGER);
"""
_BM25 = f"bm25(terms, {', '.join(map(str, FIELDS.values()))})"
_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_RULES = ("policies/secrets/rules.toml", "policies/secrets/values.toml", "memory/search/lexicon.toml")
"""What the index holds depends on these, so a release that changes one begins it afresh."""


class Entry:
    """One file as the index holds it, without its secrets."""

    def __init__(self, digest: str, modified: float, texts: list[str]) -> None:
        self.digest, self.modified = digest, modified
        self.path, self.kind, self.title, self.description, self.body = texts


class Index:
    def __init__(self, folder: str, files: dict[str, Stamp], state: str | None, wait: float) -> None:
        """`files` is the listing of the real `folder`."""
        self.folder, self.files, self.state = folder, files, state
        sizes = tuple(os.path.getsize(os.path.join(_PACKAGE, name)) for name in _RULES)
        self.database = cache.connect(state, NAME, _SCHEMA, hash((FORMAT, *sizes)) % 2**30 + 1, wait)

    def __enter__(self) -> "Index":
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def catch_up(self, seconds: float | None = None, wanted: str = "") -> None:
        """Index what has changed. With only so many `seconds`, the files with the words of `wanted` come first.

        Very large files are then left to a caller that has time.
        """
        query = "SELECT 1 FROM covered WHERE fingerprint = ? AND is_whole >= ?"
        if not self.database.execute(query, (fingerprint(self.files), seconds is None)).fetchall():
            from .update import update

            try:
                update(self.database, self.folder, self.files, seconds, wanted)
            except sqlite3.OperationalError as error:
                if seconds is None or not cache.is_busy(error):
                    raise

    def size(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM terms_docsize").fetchone()[0])

    def best_memories(self, terms: list[str], most: int, with_journals: bool = False) -> list[int]:
        """Those that hold any of the terms, best first."""
        others = "SELECT id FROM texts WHERE kind != 'memory'"
        if with_journals:
            others += " AND kind != 'journal'"
        query = f"SELECT rowid FROM terms(?) WHERE rowid NOT IN ({others}) ORDER BY {_BM25}, rowid LIMIT ?"
        either = " OR ".join(f'"{term}"' for term in terms)
        return [number for (number,) in self.database.execute(query, (either, most))] if terms else []

    def journals(self) -> set[int]:
        query = "SELECT id FROM texts WHERE kind != 'memory' AND kind = 'journal'"
        return {number for (number,) in self.database.execute(query)}

    def scores(self, match: str) -> list[tuple[int, float]]:
        """FTS5's BM25 score of each file that matches."""
        return self.database.execute(f"SELECT rowid, -{_BM25} FROM terms(?)", (match,)).fetchall()

    def holders(self, terms: list[str]) -> dict[str, int]:
        """How many files hold each term, for those that some file holds."""
        return dict(self.rows("SELECT term, doc FROM holders WHERE term", terms))

    def rows(self, query: str, keys: list[str]) -> sqlite3.Cursor:
        """Run a query that ends in the name of a column, for the rows that have one of `keys` there."""
        return self.database.execute(f"{query} IN ({','.join('?' * len(keys))})", keys)

    def terms_of(self, number: int) -> tuple[list[str], list[str]]:
        """Those of a file's name, description and marks, and those of its body."""
        query = "SELECT title || ' ' || description || ' ' || marks, body FROM terms WHERE rowid = ?"
        head, body = self.database.execute(query, (number,)).fetchone() or ("", "")
        return head.split(), body.split()

    def entry(self, number: int) -> Entry | None:
        """None for a file that has changed or gone since it was indexed."""
        query = "SELECT stamp, digest, path, kind, title, description, body FROM files JOIN texts USING (id) WHERE id=?"
        for stamp, digest, *texts in self.database.execute(query, (number,)):
            if (now := self.files.get(texts[0])) and hash(now) == stamp:
                return Entry(digest, now[1] / 1e9, texts)
        return None
