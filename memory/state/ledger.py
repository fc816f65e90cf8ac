"""The history of one memory folder, in an owner-only SQLite file outside it."""

import json
import re
import time
from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from typing import Any, Literal

from ...settings.errors import InputError
from ..run import Change, Run
from .database import Database

Phase = Literal["thinking", "applying", "cleaning", "done"]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, status TEXT NOT NULL, phase TEXT NOT NULL,
    settled REAL NOT NULL, record TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS runs_by_status ON runs (status, settled);
CREATE INDEX IF NOT EXISTS runs_unfinished ON runs (phase) WHERE phase != 'done';
CREATE TABLE IF NOT EXISTS changes (
    run TEXT NOT NULL, path TEXT NOT NULL, before TEXT, after TEXT, PRIMARY KEY (run, path));
CREATE TABLE IF NOT EXISTS handled (cursor TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (cursor, item)) WITHOUT ROWID;
"""
_TURNED_DOWN = (
    "memory.undone_already", "memory.not_committed", "memory.purged_run", "memory.undo_conflict", "person.denied",
    "files.cannot_undo",
)  # fmt: skip
SELECTIONS = {
    "all": "1",
    "committed": "status = 'committed'",
    "held": "status = 'held'",
    "failed": f"status = 'failed' AND json_extract(record, '$.cause') NOT IN {_TURNED_DOWN}",
    "denied": "json_array_length(record, '$.denied')",
}


class Ledger(Database):
    def __init__(self, key: str) -> None:
        super().__init__(_SCHEMA, key, "ledger.db")

    def save(self, run: Run, phase: Phase = "done", settle: bool = True) -> None:
        """`settle` marks now as the time at which the run got its status."""
        record = json.dumps({f.name: getattr(run, f.name) for f in fields(Run) if f.name != "changes"})
        with self.transaction():
            self._database.execute(
                "INSERT INTO runs (id, status, phase, settled, record) VALUES (:id, :status, :phase, :now, :record)"
                " ON CONFLICT (id) DO UPDATE SET status = :status, phase = :phase, record = :record,"
                " settled = CASE WHEN :settle THEN :now ELSE settled END",
                {"id": run.id, "status": run.status, "phase": phase, "now": time.time(), "record": record}
                | {"settle": settle},
            )
            self._database.execute("DELETE FROM changes WHERE run = ?", (run.id,))
            self._database.executemany(
                "INSERT INTO changes VALUES (?, ?, ?, ?)", [(run.id, c.path, c.before, c.after) for c in run.changes]
            )

    def finish(self, run: Run) -> None:
        self._database.execute("UPDATE runs SET phase = 'done' WHERE id = ?", (run.id,))

    def get(self, name: str) -> Run:
        """A run by its id, by the start of its id, or `last`: the newest that changed something or waits."""
        if name == "last":
            found = self._select("status IN ('committed', 'held') ORDER BY settled DESC LIMIT 1")
        else:
            found = self._select("id GLOB ?", f"{name}*") if re.fullmatch("[0-9a-f]{3,8}", name) else []
        if len(found) != 1:
            raise InputError("memory.ambiguous_run" if found else "memory.unknown_run", run=name)
        return found[0]

    def newest(self, limit: int = -1) -> list[Run]:
        return self._select("phase != 'thinking' ORDER BY seq DESC LIMIT ?", limit)

    def since(self, time: float) -> list[Run]:
        """The runs that bear on health: all but the person's commands that were turned down to their face.

        Each is as `record` gives it.
        """
        query = "SELECT record FROM runs WHERE phase != 'thinking' AND settled >= ? ORDER BY seq"
        runs = [self._decoded(Run, record) for (record,) in self._database.execute(query, (time,)).fetchall()]
        return [run for run in runs if run.cause not in _TURNED_DOWN]

    def with_status(self, status: str, since: float = 0) -> list[Run]:
        """In the order in which they got that status."""
        return self._select("phase != 'thinking' AND status = ? AND settled >= ? ORDER BY settled, seq", status, since)

    def turned_down(self) -> list[Run]:
        """The helpers' runs that the person rejected or undid."""
        return self._select(
            "status IN ('rejected', 'committed') AND NOT json_extract(record, '$.by_person')"
            " AND (json_extract(record, '$.refused') OR json_extract(record, '$.undone_by') != '')"
        )

    def last(self, helper: str, *statuses: str) -> Run | None:
        """The newest run of a helper with one of these statuses."""
        condition = "phase != 'thinking' AND json_extract(record, '$.helper') = ? AND instr(?, status)"
        return next(iter(self._select(f"{condition} ORDER BY seq DESC LIMIT 1", helper, " ".join(statuses))), None)

    def conversations_since(self, time: float) -> list[float]:
        """When each conversation was first heard after that time."""
        rows = self._database.execute(
            "SELECT min(settled), json_extract(record, '$.conversation') AS conversation FROM runs"
            " WHERE settled > ? AND conversation != '' GROUP BY conversation",
            (time,),
        )
        return sorted(first for first, _ in rows)

    def moments(self, selection: str, limit: int = -1, since: float = 0) -> list[tuple[float, str]]:
        """When each run of one of the `SELECTIONS` got its status, and its id. The newest comes first."""
        condition = f"{SELECTIONS[selection]} AND settled >= ? AND phase != 'thinking'"
        query = f"SELECT settled, id FROM runs WHERE {condition} ORDER BY settled DESC LIMIT ?"
        return self._database.execute(query, (since, limit)).fetchall()

    def latest_changes(self, limit: int) -> list[tuple[float, str, str]]:
        """The time, run and path of each change that landed and was not undone, newest first."""
        return self._database.execute(
            "SELECT settled, id, path FROM runs CROSS JOIN changes ON run = id WHERE status = 'committed'"
            " AND json_extract(record, '$.undoes', '$.undone_by') = json_array('', '') ORDER BY settled DESC LIMIT ?",
            (limit,),
        ).fetchall()

    def changers_of(self, path: str) -> list[tuple[float, str]]:
        """As `moments`, for the runs that changed this file."""
        condition = "status = 'committed' AND id IN (SELECT run FROM changes WHERE path = ?)"
        query = f"SELECT settled, id FROM runs WHERE {condition} ORDER BY settled DESC"
        return self._database.execute(query, (path,)).fetchall()

    def bearing_on(self, path: str) -> list[str]:
        """The committed runs that the statements of this file may have passed through, oldest first."""
        sources = "SELECT json_extract(value, '$[0]') FROM runs, json_each(record, '$.moved')"
        rows = self._database.execute(
            "SELECT id FROM runs WHERE status = 'committed' AND phase != 'thinking'"
            " AND (json_array_length(record, '$.moved') OR json_extract(record, '$.cause') = 'files.expired'"
            f" OR id IN (SELECT run FROM changes WHERE path = ? OR path IN ({sources}))) ORDER BY settled, seq",
            (path,),
        )
        return [name for (name,) in rows]

    def held_before(self, started: float) -> list[Run]:
        return self._select("status = 'held' AND json_extract(record, '$.started') < ?", started)

    def record(self, name: str) -> Run:
        """A run without its changes, whose copies of an index are large. It must not be saved."""
        return self._decoded(Run, self._database.execute("SELECT record FROM runs WHERE id = ?", (name,)).fetchone()[0])

    def records(self, status: str, since: float) -> list[Run]:
        """As `with_status`, each as `record` gives it."""
        condition = "phase != 'thinking' AND status = ? AND settled >= ? ORDER BY settled, seq"
        rows = self._database.execute(f"SELECT record FROM runs WHERE {condition}", (status, since)).fetchall()
        return [self._decoded(Run, record) for (record,) in rows]

    def operations(self, name: str) -> dict[str, str]:
        """What a run did to each path, without reading the copies."""
        operation = "iif(typeof(before) = 'null', 'create', iif(typeof(after) = 'null', 'delete', 'update'))"
        query = f"SELECT path, {operation} FROM changes WHERE run = ? ORDER BY rowid"
        return dict(self._database.execute(query, (name,)))

    def change(self, name: str, path: str) -> Change:
        query = "SELECT before, after FROM changes WHERE run = ? AND path = ?"
        return Change(path, *self._database.execute(query, (name, path)).fetchone() or (None, None))

    def unfinished(self) -> list[tuple[str, Phase]]:
        return self._database.execute("SELECT id, phase FROM runs WHERE phase != 'done'").fetchall()

    def handled(self, cursor: str) -> set[str]:
        return {item for (item,) in self._database.execute("SELECT item FROM handled WHERE cursor = ?", (cursor,))}

    def mark_handled(self, cursor: str, items: Iterable[str]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO handled VALUES (?, ?)", [(cursor, item) for item in items])

    def has_copy_of(self, path: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM changes WHERE path = ? LIMIT 1", (path,)).fetchall())

    def take_in(self, other: "Ledger") -> None:
        """Add another folder's history. Of a run that both know, the other's record counts."""
        columns = "json_extract(record, '$.started'), id, status, phase, settled, record"
        with other.transaction(), self.transaction():
            ours = self._database.execute(f"SELECT {columns} FROM runs ORDER BY seq")
            theirs = other._database.execute(f"SELECT {columns} FROM runs ORDER BY seq")
            runs = sorted({row[1]: row for row in (*ours, *theirs)}.values(), key=lambda row: row[0])
            self._database.execute("DELETE FROM runs")
            self._database.executemany("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", [row[1:] for row in runs])
            for _, name, *_ in theirs:
                changes = other._database.execute("SELECT * FROM changes WHERE run = ? ORDER BY rowid", (name,))
                self._database.execute("DELETE FROM changes WHERE run = ?", (name,))
                self._database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", changes)
            handled = other._database.execute("SELECT * FROM handled")
            self._database.executemany("INSERT OR IGNORE INTO handled VALUES (?, ?)", handled)

    def compact(self) -> None:
        self._database.execute("VACUUM")

    def _select(self, condition: str, *values: Any) -> list[Run]:
        runs = []
        for name, record in self._database.execute(f"SELECT id, record FROM runs WHERE {condition}", values).fetchall():
            rows = self._database.execute(
                "SELECT path, before, after FROM changes WHERE run = ? ORDER BY rowid", (name,)
            )
            runs.append(self._decoded(partial(Run, changes=[Change(*row) for row in rows]), record))
        return runs
