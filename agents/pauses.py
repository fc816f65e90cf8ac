"""When memory was paused, for a conversation or a project, and which turns that keeps from every helper for good."""

import math
import time
from collections.abc import Iterable
from pathlib import Path

from ..memory.database import Database
from ..settings import places

_SCHEMA = """
CREATE TABLE IF NOT EXISTS pauses (scope BLOB NOT NULL, start REAL NOT NULL, end REAL);
CREATE UNIQUE INDEX IF NOT EXISTS pauses_in_force ON pauses (scope) WHERE end IS NULL;
CREATE TABLE IF NOT EXISTS stretches (log BLOB NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS withheld (turn TEXT PRIMARY KEY) WITHOUT ROWID;
"""

Scope = Path | str
"""A project's root, or a conversation's id."""


class Pauses(Database):
    def __init__(self) -> None:
        super().__init__(_SCHEMA, "pauses.db")

    def pause(self, scope: Scope) -> None:
        self._database.execute("INSERT OR IGNORE INTO pauses VALUES (?, ?, NULL)", (_key(scope), time.time()))

    def resume(self, scope: Scope) -> None:
        self._database.execute("UPDATE pauses SET end = ? WHERE scope = ? AND end IS NULL", (time.time(), _key(scope)))

    def spans(self, *scopes: Scope) -> list[tuple[float, float]]:
        query = "SELECT start, end FROM pauses WHERE scope = ?"
        rows = [row for scope in scopes for row in self._database.execute(query, (_key(scope),))]
        return [(start, math.inf if end is None else end) for start, end in rows]

    def is_paused(self, *scopes: Scope, at: float | None = None) -> bool:
        return any(end == math.inf if at is None else start <= at < end for start, end in self.spans(*scopes))

    def conversations(self) -> list[str]:
        """Those that are paused now."""
        scopes = [scope for (scope,) in self._database.execute("SELECT scope FROM pauses WHERE end IS NULL")]
        return [scope.removeprefix(_key("")).decode() for scope in scopes if scope.startswith(_key(""))]

    def note_stretch(self, log: Path, start: int, end: int) -> None:
        """These bytes of a log were written during a pause. Not every log dates its turns."""
        self._database.execute("INSERT INTO stretches VALUES (?, ?, ?)", (bytes(places.real(log)), start, end))

    def stretches(self, log: Path) -> list[tuple[int, int, int]]:
        """Each has its number, its start and its end."""
        query = "SELECT rowid, start, end FROM stretches WHERE log = ?"
        return self._database.execute(query, (bytes(places.real(log)),)).fetchall()

    def withheld(self) -> set[str]:
        return {turn for (turn,) in self._database.execute("SELECT turn FROM withheld")}

    def withhold(self, turns: Iterable[str], stretch: int = 0) -> None:
        """By id, so that a fork, a copy of the log and another memory folder get them neither."""
        with self.transaction():
            self._database.executemany("INSERT OR IGNORE INTO withheld VALUES (?)", [(turn,) for turn in turns])
            self._database.execute("DELETE FROM stretches WHERE rowid = ?", (stretch,))


def _key(scope: Scope) -> bytes:
    return b"project " + bytes(scope) if isinstance(scope, Path) else b"conversation " + scope.encode(errors="replace")
