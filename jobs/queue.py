"""The jobs of all projects, and the batches that were set aside."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ..memory.state.database import Database
from ..settings.messages import say
from .job import Job

KEPT_SECONDS = 90 * 24 * 3600
OUTCOME = ("state", "reason", "tried", "tries", "due", "embargo", "batch", "strikes")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
    root BLOB NOT NULL, log BLOB NOT NULL, duty TEXT NOT NULL, state TEXT NOT NULL, heard REAL NOT NULL,
    record TEXT NOT NULL, PRIMARY KEY (root, log, duty));
CREATE TABLE IF NOT EXISTS set_aside (run TEXT PRIMARY KEY, root BLOB NOT NULL, record TEXT NOT NULL);
"""


@dataclass(frozen=True)
class SetAside:
    run: str
    log: str
    turns: list[str]
    reason: str

    @property
    def notice(self) -> str:
        return say("jobs.set_aside", count=len(self.turns), path=self.log, reason=self.reason)


class Queue(Database):
    def __init__(self) -> None:
        super().__init__(_SCHEMA, "jobs.db")

    def lock_file(self, name: str) -> Path:
        """A project's, by its root, is held by the one process that does its jobs."""
        return self.file.with_name(f"jobs-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.lock")

    def get(self, root: str, log: str, duty: str = "") -> Job:
        found = self._select("root = ? AND log = ? AND duty = ?", os.fsencode(root), os.fsencode(log), duty)
        return next(iter(found), Job(root, log, duty))

    def of_log(self, log: str) -> list[Job]:
        return self._select("log = ?", os.fsencode(log))

    def open(self, root: str | None = None) -> list[Job]:
        """Those that are not idle, oldest first, of one project or of all."""
        return self._select("state != 'idle' AND root = coalesce(?, root)", root and os.fsencode(root))

    def conversations(self) -> list[Job]:
        """A job for each log that a host has reported, oldest first."""
        return self._select("length(log) AND duty = '' AND json_extract(record, '$.conversation') != ''")

    def last_of(self, host: str) -> Job | None:
        """The conversation that this host reported last."""
        return next(reversed(self._select("length(log) AND json_extract(record, '$.host') = ?", host)), None)

    @contextmanager
    def editing(self, root: str, log: str, duty: str = "") -> Iterator[Job]:
        with self.transaction():
            yield (job := self.get(root, log, duty))
            row = (os.fsencode(root), os.fsencode(log), duty, job.state, job.heard, json.dumps(asdict(job)))
            self._database.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?)", row)

    def finish(self, tried: Job, last_try: float) -> None:
        """Keep how a try went. An event that came in meanwhile still gets a try of its own."""
        with self.editing(tried.root, tried.log, tried.duty) as job:
            if job.tried != last_try:  # we were suspended, and another worker has been at it since
                return
            for name in OUTCOME:
                setattr(job, name, getattr(tried, name))
            if (job.heard, job.is_over) != (tried.heard, tried.is_over) and job.state != "failed":
                job.state = "due"

    def prune(self) -> None:
        """Whatever its state, an old job is over once the host has deleted its log."""
        before = time.time() - KEPT_SECONDS
        self._database.execute("DELETE FROM jobs WHERE state = 'idle' AND heard < ?", (before,))
        for (log,) in self._database.execute("SELECT DISTINCT log FROM jobs WHERE heard < ?", (before,)).fetchall():
            if os.path.isabs(log) and not os.path.exists(log):
                self._database.execute("DELETE FROM jobs WHERE log = ? AND heard < ?", (log, before))
        for run, record in self._database.execute("SELECT run, record FROM set_aside").fetchall():
            if not os.path.exists(log := self._decoded(SetAside, record).log) and not self.of_log(log):
                self._database.execute("DELETE FROM set_aside WHERE run = ?", (run,))

    def set_aside(self, root: str, batch: SetAside) -> None:
        row = (batch.run, os.fsencode(root), json.dumps(asdict(batch)))
        self._database.execute("INSERT INTO set_aside VALUES (?, ?, ?)", row)

    def aside(self, root: str, handled: set[str]) -> list[SetAside]:
        """Those that have not been extracted by hand since, and whose log is still there."""
        rows = self._database.execute("SELECT record FROM set_aside WHERE root = ?", (os.fsencode(root),))
        batches = [self._decoded(SetAside, record) for (record,) in rows]
        return [batch for batch in batches if not handled.issuperset(batch.turns) and os.path.exists(batch.log)]

    def _select(self, condition: str, *values: object) -> list[Job]:
        rows = self._database.execute(f"SELECT record FROM jobs WHERE {condition} ORDER BY heard, duty", values)
        return [self._decoded(Job, record) for (record,) in rows]
