"""What the person can do with past runs: undo, approve, reject, and ask where a memory came from."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from ..policies.secrets.filter import redact
from ..policies.verdict import Denied
from ..policies.writes import memory_path
from ..settings.errors import DreamwardError, InputError
from ..settings.messages import say
from .draft import Draft
from .folder import Snapshot
from .run import Run
from .state.retention import EXPIRED, follow_quotes
from .store import Memory


def undo(memory: Memory, name: str) -> Run:
    """Revert a run, as a new run. The old bytes come back exactly, a secret among them included."""
    with memory.locked():
        target = memory.ledger.get(name)
        with memory.running(Run("undo", by_person=True, undoes=target.id)) as run:
            _check_can_undo(target)
            base = Snapshot(memory.folder, {c.path: c.after for c in target.changes if c.after is not None})
            draft = Draft(base, run)
            draft.files = {c.path: c.before for c in target.changes if c.before is not None}
            run.reason = say("memory.undid", run=target.id)
            memory.commit(draft)
    return run


def _check_can_undo(run: Run) -> None:
    if run.undone_by:
        raise DreamwardError("memory.undone_already", run=run.id, by=run.undone_by)
    if run.status != "committed":
        raise DreamwardError("memory.not_committed", run=run.id, status=run.status)
    if not run.changes:
        raise DreamwardError("files.cannot_undo" if run.cause == EXPIRED else "memory.purged_run", run=run.id)


def approve(memory: Memory, name: str) -> tuple[Run, str]:
    """The run, and why it stays held if it does."""
    with memory.locked():
        run = _held(memory, name)
        try:
            return memory.approve(run), ""
        except DreamwardError as error:
            return run, str(error)


def reject(memory: Memory, name: str) -> Run:
    with memory.locked():
        run = _held(memory, name)
        run.refused = True
        return memory.settle(run, "rejected", say("memory.rejected", why=run.reason))


def expire_suggestions(memory: Memory, days: int) -> None:
    for run in memory.ledger.held_before(time.time() - days * 24 * 3600):
        if "suggestion" in run.holds:
            with memory.locked():
                if memory.ledger.get(run.id).status == "held":
                    memory.settle(run, "rejected", say("memory.expired", days=days))


def why(memory: Memory, file: str) -> list[dict[str, str]]:
    """The quotes behind a memory, oldest first. They follow its statements through merges and renames."""
    path = next((path for path in readings_of(memory, file) if (memory.folder / path).is_file()), None)
    if path is None:
        raise InputError("memory.unknown_file", file=file, folder=memory.folder)
    quotes: dict[str, list[tuple[str, str]]] = {}
    for run in map(memory.ledger.record, memory.ledger.bearing_on(path)):
        follow_quotes(quotes, run, memory.ledger.operations(run.id))
    return [{"run": name, "quote": redact(quote)} for name, quote in quotes.get(path, [])]


def readings_of(memory: Memory, file: str) -> Iterator[str]:
    """The paths that a person may mean: relative to the folder or to here, absolute, or without `.md`."""
    for given in (file, os.path.realpath(os.path.expanduser(file.replace("\0", ""))), f"{file}.md"):
        with suppress(Denied):
            yield memory_path(memory.folder, given)


def _held(memory: Memory, name: str) -> Run:
    run = memory.ledger.get(name)
    if run.status != "held":
        raise InputError("memory.not_held", run=run.id, status=run.status)
    return run
