"""Landing a run on the disk and in the ledger together, and doing as much for a run whose process died.

All of it happens under the folder's lock. The one moment that decides is the ledger's record of the run as committed.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...policies.secrets.filter import redact
from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ..folder import read_folder
from ..run import Change, Run, Status
from ..state.database import DamagedError
from ..state.ledger import Ledger, Phase
from . import disk
from .base import rebased
from .intent import Intent
from .place import place_of

TRIES = 3

Settle = Callable[[Run, Status, str], object]


@contextmanager
def under_way(state: Path, run: str) -> Iterator[None]:
    """While this lasts, the run is not taken for one whose process has died."""
    try:
        with _alive(state, run):
            yield
    finally:
        _remove_lock(state, run)


def _alive(state: Path, run: str) -> FileLock:
    return FileLock(state / f"run-{run}.lock", mode=0o600)


def _remove_lock(state: Path, run: str) -> None:
    with suppress(OSError):
        os.unlink(_alive(state, run).lock_file)


def resolve(folder: Path, intent: Intent, has_landed: Callable[[str], bool] = lambda _: False) -> Run | None:
    """Finish or revert a commit by its note alone. Returns a record of that, unless the ledger has one."""
    report = None
    if run := intent.left():
        if has_landed(run.id):  # its own record says so
            disk.clean_up(folder, run.id, run.changes)
        elif run.status == "committed":
            disk.clean_up(folder, run.id, run.changes)
            report = Run(run.helper, status="unchanged", reason=say("faults.landed_unrecorded", run=run.id))
        else:
            report = Run(run.helper, reason=_revert_crashed(folder, run))
    intent.end()
    return report


class Landing:
    def __init__(self, folder: Path, ledger: Ledger, intent: Intent) -> None:
        self._folder, self._ledger, self._intent, self._state = folder, ledger, intent, ledger.file.parent

    def land(self, run: Run, cursor: str = "", handles: Sequence[str] = ()) -> None:
        """`handles` count as handled with it. If this raises, the run is as it was or has landed whole."""
        for _ in range(TRIES):  # an editor that gets in between costs a try, as an index's lines can be replayed
            try:
                return self._try(run, rebased(self._folder, run), cursor, handles)
            except disk.ConflictError as error:
                path = error.path
        raise DreamwardError("memory.stale", path=path)

    def _try(self, run: Run, changes: list[Change], cursor: str, handles: Sequence[str]) -> None:
        for change in changes:
            if change.after and "\0" in change.after:
                raise DamagedError(self._ledger.file, say("faults.damaged_copy", path=change.path))
        earlier = run.status, run.reason, run.changes
        run.changes = changes
        try:
            self._ledger.save(run, "applying", settle=False)
            self._intent.begin(run)
            disk.apply(self._folder, run.id, changes)
            self._record(run, cursor, handles)
        except BaseException as error:
            if not isinstance(error, Exception) and self._has_landed(run.id):  # an interrupt came just too late
                raise
            run.status, run.reason, run.changes = earlier
            self._revert(run, changes)
            if isinstance(error, OSError):
                raise self._unwritable(error) from None
            raise
        with suppress(OSError, DreamwardError):  # the next command cleans up
            self._clean_up(run)
            self._ledger.finish(run)

    def _record(self, run: Run, cursor: str, handles: Sequence[str]) -> None:
        """The transaction that decides."""
        if run.status == "held":
            run.reason = say("memory.approved", why=run.reason)
        run.status = "committed"
        with self._ledger.transaction():
            self._ledger.save(run, "cleaning")
            self._mark_undone(run)
            self._ledger.mark_handled(cursor, handles)

    def _revert(self, run: Run, changes: list[Change]) -> None:
        try:
            run.notes += _aside(disk.revert(self._folder, run.id, changes))
            self._intent.end()
        except OSError as error:
            raise self._unwritable(error) from None
        self._ledger.save(run, "done" if run.status == "held" else "thinking", settle=False)

    def recover(self, settle: Settle) -> None:
        """Only a lock holder lands a run, so none is doing so now."""
        try:
            for name, phase in self._ledger.unfinished():
                if phase != "thinking" or self._has_died(name):
                    self._recover(self._ledger.get(name), phase, settle)
                    _remove_lock(self._state, name)
            if self._intent.exists() and (report := resolve(self._folder, self._intent, self._has_landed)):
                self._ledger.save(report)
        except OSError as error:
            raise self._unwritable(error) from None

    def _recover(self, run: Run, phase: Phase, settle: Settle) -> None:
        if phase == "cleaning":
            self._clean_up(run)
            run.notes.append(say("faults.finished"))
            self._ledger.save(run, settle=False)
            return
        reason = say("memory.crashed")
        if phase == "applying":
            reason = _revert_crashed(self._folder, run)
            self._intent.end()
        with self._ledger.transaction():
            if run.status == "held":
                self._ledger.save(run, settle=False)
                settle(Run("approve", by_person=True), "failed", f"{reason} {say('faults.held_again', run=run.id)}")
            else:
                settle(run, "failed", reason)

    def _clean_up(self, run: Run) -> None:
        # SQLite commits by removing its journal, and does not sync that. A power failure could bring it back.
        with suppress(OSError), place_of(self._state) as state:
            state.flush()
        self._intent.land()
        disk.clean_up(self._folder, run.id, run.changes)
        self._intent.end()

    def _has_died(self, name: str) -> bool:
        with suppress(Timeout), _alive(self._state, name).acquire(timeout=0):
            return (name, "thinking") in self._ledger.unfinished()
        return False

    def _has_landed(self, name: str) -> bool:
        with suppress(InputError):
            return self._ledger.get(name).status == "committed"
        return False

    def _mark_undone(self, run: Run) -> None:
        """Undoing an undo brings the first run back into force, and so on down the chain."""
        in_force = True
        while run.undoes:
            target = self._ledger.get(run.undoes)
            target.undone_by = run.id if in_force else ""
            self._ledger.save(target, settle=False)
            run, in_force = target, not in_force

    def _unwritable(self, error: OSError) -> DreamwardError:
        return DreamwardError("memory.unwritable", folder=self._folder, cause=error.strerror)


def _revert_crashed(folder: Path, run: Run) -> str:
    aside = disk.revert(folder, run.id, run.changes)
    now = read_folder(folder, [change.path for change in run.changes]).files
    edited = ", ".join(change.path for change in run.changes if now.get(change.path) != change.before)
    kept = [say("faults.kept_edits", paths=edited)] if edited else []
    return redact(" ".join([say("memory.crashed"), *kept, *_aside(aside)]))


def _aside(paths: list[str]) -> list[str]:
    return [say("faults.kept_aside", paths=", ".join(paths))] if paths else []
