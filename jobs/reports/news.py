"""What became of the work in the background, in words for the person."""

import os
import time
from contextlib import suppress

from ...agents.scopes import PERSONAL
from ...agents.workspace import Workspace
from ...memory.external import DROPPED_MUCH, HELPER
from ...memory.locations.scopes import personal_folder
from ...memory.run import Run
from ...memory.store import Memory
from ...policies.writes import kind_of
from ...settings import places
from ...settings.errors import DreamwardError
from ...settings.messages import say
from ..queue import Queue
from .elsewhere import failed_elsewhere


def headline(run: Run) -> str:
    return f"{run.helper} {run.id}: {say(f'cli.status_{run.status}')}" + (f". {run.reason}" if run.reason else "")


def news(workspace: Workspace, once: bool = True) -> str:
    """One line on what was done unasked since it was last told `once`, or nothing. It quotes no memory."""
    memory, told, failed = workspace.memory, _last_told(workspace.memory, once), 0
    with suppress(DreamwardError):  # another scope's state is damaged, which `status` reports
        failed = sum(options != PERSONAL for options, _ in failed_elsewhere(workspace, told))
    lines = [_line(memory, told, "jobs.news", "", failed)]
    if memory.folder != places.real(personal_folder()):
        with Memory(personal_folder()) as personal:
            lines.append(_line(personal, _last_told(personal, once), "scopes.news", f" {PERSONAL}"))
    try:
        Queue().close()
    except DreamwardError as error:  # a worker that cannot open the queue has nowhere to say so
        lines.append(f"dreamward: {error}")
    return " ".join(filter(None, lines))


def _last_told(memory: Memory, renew: bool) -> float:
    mark, told, now = memory.state / "told", 0.0, time.time()
    with suppress(FileNotFoundError):
        told = mark.stat().st_mtime
    if renew:
        mark.touch(0o600)
        os.utime(mark, (now, now))
    return told


def _line(memory: Memory, told: float, message: str, options: str, other_failures: int = 0) -> str:
    ledger, faults = memory.ledger, {name for _, name in memory.ledger.moments("failed", since=told)}
    standing = [run for status in ("committed", "held", "skipped") for run in ledger.records(status, told)]
    standing = [run for run in (*standing, *map(ledger.record, faults)) if not run.undone_by]
    runs, others = [run for run in standing if not run.by_person], [run for run in standing if run.helper == HELPER]
    done = [(run, *change) for run in runs if run.status == "committed" for change in ledger.operations(run.id).items()]
    changed = [(run.helper == "dream", path, op) for run, path, op in done if kind_of(path) != "index"]
    counts = {
        "jobs.news_saved": len({path for is_dream, path, op in changed if not is_dream and op != "delete"}),
        "jobs.news_dreamt": len({path for is_dream, path, _ in changed if is_dream}),
        "jobs.news_held": sum(run.status == "held" for run in runs),
    }
    alarms = {
        "jobs.news_failed": sum(run.status == "failed" for run in runs) + other_failures,
        "jobs.news_capped": any(run.cause == "model.capped" for run in runs),
        "scopes.news_dropped": sum(len(run.dropped) for run in others if run.cause == DROPPED_MUCH),
        "scopes.news_secrets": sum(len(run.notes) for run in others),
    }
    parts = [say(key, count=count) for key, count in (counts | alarms).items() if count]
    command = "status" if any(alarms.values()) else "review" if counts["jobs.news_held"] else "log"
    return say(message, parts=say("jobs.comma").join(parts), command=command + options) if parts else ""
