"""When memory was paused, for a conversation or a project, and which turns that keeps from every helper for good."""

import math
import os
import time
from collections.abc import Iterable
from pathlib import Path

from ..memory.state.database import Database
from ..settings import places

_SCHEMA = """
CREATE TABLE IF NOT EXISTS pauses (scope BLOB NOT NULL, start REAL NOT NULL, end REAL);
CREATE UNIQUE INDEX IF NOT EXISTS pauses_in_force ON pauses (scope) WHERE end IS NULL;
CREATE TABLE IF NOT EXISTS stretches (log BLOB NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS logs (conversation TEXT PRIMARY KEY, log BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS forks (conversation TEXT PRIMARY KEY, time REAL NOT NULL);
CREATE TABLE IF NOT EXISTS withheld (turn TEXT PRIMARY KEY) WITHOUT ROWID;
"""

Scope = Path | str
"""A project's root, or a conversation's id."""


class Pauses(Database):
    def __init__(self) -> None:
        super().__init__(_SCHEMA, "pauses.db")

    def pause(self, scope: Scope, log: str = "", since: float | None = None) -> None:
        """A conversation's log is how a fork of it is known."""
        self._database.execute("INSERT OR IGNORE INTO pauses VALUES (?, ?, NULL)", (_key(scope), since or time.time()))
        if log:
            self._database.execute("INSERT OR REPLACE INTO logs VALUES (?, ?)", (str(scope), os.fsencode(log)))

    def note_fork(self, conversation: str) -> None:
        """No host says of which conversation. That is found out from its log, once there is one."""
        if self.conversations():
            self._database.execute("INSERT OR IGNORE INTO forks VALUES (?, ?)", (conversation, time.time()))

    def paused_at_fork(self, conversation: str) -> list[tuple[Path, float]]:
        """The log of each conversation that was paused when this one was forked, and since when."""
        query = "SELECT logs.*, time FROM logs, forks WHERE forks.conversation = ?"
        rows = self._database.execute(query, (conversation,)).fetchall()
        return [
            (Path(os.fsdecode(log)), start)
            for other, log, forked in rows
            for start, end in self.spans(other)
            if start <= forked < end
        ]

    def forget_fork(self, conversation: str) -> None:
        self._database.execute("DELETE FROM forks WHERE conversation = ?", (conversation,))

    def ended_between(self, first: float, last: float) -> bool:
        """Whether any pause that was in force at the first moment ended by the last."""
        query = "SELECT 1 FROM pauses WHERE start <= :first AND :first < end AND end <= :last"
        return bool(self._database.execute(query, {"first": first, "last": last}).fetchone())

    def resume(self, scope: Scope) -> None:
        self._database.execute("UPDATE pauses SET end = ? WHERE scope = ? AND end IS NULL", (time.time(), _key(scope)))

    def carry(self, old_root: Path, root: Path) -> None:
        """A project that has moved keeps its pauses, past and present."""
        self._database.execute("UPDATE OR IGNORE pauses SET scope = ? WHERE scope = ?", (_key(root), _key(old_root)))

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

    def stretches(self) -> list[tuple[int, Path, int, int]]:
        """Each has its number, its log, its start and its end."""
        rows = self._database.execute("SELECT rowid, log, start, end FROM stretches").fetchall()
        return [(number, Path(os.fsdecode(log)), start, end) for number, log, start, end in rows]

    def withheld(self) -> set[str]:
        return {turn for (turn,) in self._database.execute("SELECT turn FROM withheld")}

    def withhold(self, turns: Iterable[str], stretch: int = 0) -> None:
        """By id, so that a fork, a copy of the log and another memory folder get them neither."""
        with self.transaction():
            self._database.executemany("INSERT OR IGNORE INTO withheld VALUES (?)", [(turn,) for turn in turns])
            self._database.execute("DELETE FROM stretches WHERE rowid = ?", (stretch,))


def _key(scope: Scope) -> bytes:
    return b"project " + bytes(scope) if isinstance(scope, Path) else b"conversation " + scope.encode(errors="replace")
