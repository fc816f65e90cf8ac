"""What became of the work in the background, in words for the person."""

import os
import sqlite3
import time
from contextlib import suppress

from ..memory.run import Run
from ..memory.store import Memory
from ..policies.writes import kind_of
from ..settings.errors import DreamwardError
from ..settings.messages import say


def headline(run: Run) -> str:
    return f"{run.helper} {run.id}: {say(f'cli.status_{run.status}')}" + (f". {run.reason}" if run.reason else "")


def as_known(error: Exception) -> DreamwardError:
    """Only the system's own errors are quoted. Another's text might hold a piece of the conversation."""
    if isinstance(error, OSError | sqlite3.Error):
        return DreamwardError("cli.system_error", cause=error)
    return error if isinstance(error, DreamwardError) else DreamwardError("jobs.crashed", cause=type(error).__name__)


def news(memory: Memory, once: bool = True) -> str:
    """One line on the helpers' runs since it was last told `once`, or nothing. It quotes no memory."""
    mark, told, now = memory.state / "told", 0.0, time.time()
    with suppress(FileNotFoundError):
        told = mark.stat().st_mtime
    runs = [run for run in memory.ledger.since(told) if not run.by_person and not run.undone_by]
    if once:
        mark.touch(0o600)
        os.utime(mark, (now, now))
    changed = [(run, c) for run in runs if run.status == "committed" for c in run.changes if kind_of(c.path) != "index"]
    counts = {
        "saved": len({change.path for run, change in changed if run.helper != "dream" and change.after}),
        "dreamt": len({change.path for run, change in changed if run.helper == "dream"}),
        "held": sum(run.status == "held" for run in runs),
        "failed": sum(run.status == "failed" for run in runs),
        "capped": any(run.cause == "model.capped" for run in runs),
    }
    parts = [say(f"jobs.news_{name}", count=count) for name, count in counts.items() if count]
    command = "status" if counts["failed"] or counts["capped"] else "review" if counts["held"] else "log"
    return say("jobs.news", parts=say("jobs.comma").join(parts), command=command) if parts else ""
