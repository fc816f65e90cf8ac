"""A copy of a memory folder as it was last seen. Like the undo copies, it is exact and owner-only."""

import time
from collections.abc import Mapping

from ..run import Run
from ..store import Memory
from .database import DamagedError, Database

CLOCK_SLACK = 24 * 3600
"""Runs are known by id for so long, in case the clock is set back."""

FILE = "seen.db"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, text TEXT);
CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS looked (time REAL NOT NULL);
"""


class Seen(Database):
    """A path without text is a file or folder that could not be read."""

    def __init__(self, memory: Memory) -> None:
        super().__init__(_SCHEMA, memory.state.name, FILE)
        self.files: dict[str, str | None] = dict(self._database.execute("SELECT path, text FROM files"))
        self._memory = memory
        self.time: float | None = self._database.execute("SELECT max(time) FROM looked").fetchone()[0]

    @classmethod
    def of(cls, memory: Memory) -> "Seen":
        """A damaged copy is begun afresh. Call it under the memory's lock."""
        try:
            return cls(memory)
        except DamagedError:
            (memory.state / FILE).unlink()
        return cls(memory)

    def runs_since(self) -> list[Run]:
        """Those that have changed the folder since, oldest first."""
        known = {name for (name,) in self._database.execute("SELECT id FROM runs")}
        ledger = self._memory.ledger
        lately = [] if self.time is None else ledger.moments("committed", since=self.time - CLOCK_SLACK)
        new = [settled for settled, name in lately if name not in known]
        return [run for run in ledger.with_status("committed", min(new)) if run.id not in known] if new else []

    def keep(self, files: Mapping[str, str | None]) -> None:
        now = time.time()
        runs = [(name,) for _, name in self._memory.ledger.moments("committed", since=now - CLOCK_SLACK)]
        with self.transaction():
            self._database.executemany("DELETE FROM files WHERE path = ?", [(p,) for p in self.files.keys() - files])
            changed = [(path, text) for path, text in files.items() if self.files.get(path, 0) != text]
            self._database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", changed)
            self._database.execute("DELETE FROM runs")
            self._database.executemany("INSERT INTO runs VALUES (?)", runs)
            self._database.execute("DELETE FROM looked")
            self._database.execute("INSERT INTO looked VALUES (?)", (now,))
