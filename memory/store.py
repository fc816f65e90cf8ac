"""One memory folder and its one writer."""

import hashlib
import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from ..policies.secrets.filter import redact
from ..settings import places
from ..settings.errors import CappedError, DreamwardError, ProviderError
from ..settings.messages import say
from .commit.base import check_heirs, rebased
from .commit.intent import Intent
from .commit.landing import Landing, resolve, under_way
from .draft import Draft
from .folder import Known, Snapshot, read_folder
from .locks.claude_code import ConsolidateLock
from .review.holds import review
from .review.refusals import Refusals
from .run import Run, Status
from .state import moves
from .state.database import DamagedError, state_folder
from .state.ledger import Ledger

LOCK_SECONDS = 60
READ_SECONDS = 1
"""After that a reader goes on without the lock, whose holder may be suspended."""


def state_key(folder: Path) -> str:
    """The name of a real folder's state. An end user's home holds one memory."""
    if places.is_apart() and folder == places.home() / "memory":
        return "memory"
    return _digest(moves.portable(folder))


def has_history(folder: Path) -> bool:
    return (places.home() / "state" / state_key(folder) / "ledger.db").exists()


def _digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(Path(os.path.normcase(path)).as_posix())).hexdigest()[:16]


@contextmanager
def _unsuspended() -> Iterator[None]:
    """Ctrl-Z takes effect afterwards, so that a command in the background holds no lock."""
    with ExitStack() as stack:
        if sys.platform != "win32" and hasattr(signal, "pthread_sigmask"):
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


class Memory:
    def __init__(self, folder: Path, hold_all: bool = False) -> None:
        self.folder, self.hold_all = places.real(folder), hold_all
        self.on_end: Callable[[Run], None] = lambda _: None
        """Told of each run that gets its status."""
        self.vault_project = ""
        """If the folder is an OKF vault, the name in it of the project at work."""
        self.state = state_folder(key := state_key(self.folder))
        self._known: Known = {}
        self._lock = FileLock(self.state / "folder.lock", mode=0o600)
        self._intent = Intent(self.folder, key if key == "memory" else _digest(self.state))
        ConsolidateLock(self.folder, self.state).recover()
        if not (self.state / "ledger.db").exists():
            self._intent.adopt()
        try:
            self.ledger = Ledger(key)
            self._landing = Landing(self.folder, self.ledger, self._intent)
            if key != "memory":
                self._find_history()
            if self.ledger.unfinished() or self._intent.exists():
                with self._reading():
                    pass  # taking the lock recovers
        except DamagedError:
            with suppress(OSError), self._lock.acquire(timeout=READ_SECONDS):
                resolve(self.folder, self._intent)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.ledger.close()

    @property
    def has_index(self) -> bool:
        """A conversation's cards need none."""
        return self.folder.parent != places.real(places.home() / "conversations")

    def draft(self, run: Run) -> Draft:
        with self.locked():
            base = self.snapshot()
        if base.index in base.problems:
            raise DreamwardError("memory.unreadable_index", problem=base.problems[base.index])
        draft = Draft(base, run, self.vault_project)
        draft.has_index = self.has_index
        return draft

    def commit(self, draft: Draft, dry_run: bool = False) -> Run:
        """Lock, check that the base is unchanged, review, record the intent, apply. Raises if nothing could land."""
        run = draft.finish()
        with self.locked():
            if draft.is_correction and self.ledger.handled(draft.cursor).intersection(draft.handles):
                return self.settle(run, "skipped", say("memory.handled_meanwhile"))
            if not run.changes:
                reason = run.reason or say("memory.no_changes")
                return self.settle(run, "proposed", reason) if dry_run else self.settle(run, "unchanged", reason, draft)
            rebased(self.folder, run)  # a draft that is out of date is not worth a review
            holds = " ".join(review(draft, self.ledger, self.hold_all))
            if dry_run:
                return self.settle(run, "proposed", say("memory.would_hold", why=holds) if holds else say("memory.dry"))
            if holds:
                return self._hold(draft, holds)
            check_heirs(draft)
            self._landing.land(run, draft.cursor, draft.handles)
            self.on_end(run)
            return run

    def approve(self, run: Run) -> Run:
        """Commit a held run's draft. The person's approval takes the place of the review."""
        with self.locked():
            self._landing.land(run)
            self.on_end(run)
            return run

    def _hold(self, draft: Draft, why: str) -> Run:
        # What a dream proposed stays open: the same files are dreamt again until a run on them lands.
        handled = draft if draft.is_correction else None
        earlier = Refusals([*self.ledger.turned_down(), *self.ledger.with_status("held")])
        if twin := earlier.of_all(draft.run.changes):
            return self.settle(draft.run, "unchanged", say("memory.proposed_before", run=twin), handled)
        return self.settle(draft.run, "held", why, handled)

    @contextmanager
    def locked(self, seconds: float | None = None) -> Iterator[None]:
        """Keep our other writers out. No helper thinks under this lock, so one that hangs blocks nobody."""
        outermost = not self._lock.is_locked
        try:
            self._lock.acquire(timeout=seconds or LOCK_SECONDS)
        except Timeout:
            raise DreamwardError("memory.busy", folder=self.folder) from None
        with _unsuspended():
            try:
                if outermost:
                    self._landing.recover(self.settle)
                yield
            finally:
                self._lock.release()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """The lock if it can be had. A full or read-only disk stops no reader either; a writer will report it."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self.locked(READ_SECONDS))
            except DamagedError:
                raise
            except (DreamwardError, OSError):
                pass
            yield

    @contextmanager
    def running(self, run: Run) -> Iterator[Run]:
        """Record a run from its start, so that a failure, an interrupt and even a kill all show afterwards."""
        with under_way(self.state, run.id):
            self.ledger.save(run, "thinking")
            try:
                yield run
            except DreamwardError as error:
                run.cause = error.key
                run.retry_after = error.retry_after if isinstance(error, ProviderError) else 0
                if (run.id, "applying") in self.ledger.unfinished():  # it is left for the next command to revert
                    raise
                self.settle(run, "skipped" if isinstance(error, CappedError) else "failed", str(error))
            except BaseException as error:
                if (run.id, "thinking") in self.ledger.unfinished():
                    run.cause = "cli.interrupted" if isinstance(error, KeyboardInterrupt) else run.cause
                    self.settle(run, "failed", say("memory.interrupted", cause=type(error).__name__))
                raise

    def snapshot(self) -> Snapshot:
        with self._reading():
            snapshot = read_folder(self.folder, known=self._known)
            self._known = snapshot.known
            return snapshot

    def check_writable(self) -> None:
        """Asked before a model is paid for."""
        nearest = next(path for path in (self.folder, *self.folder.parents) if os.path.lexists(path))
        if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK | os.X_OK):
            raise DreamwardError("memory.unwritable", folder=self.folder, cause=say("memory.no_access", path=nearest))

    def settle(self, run: Run, status: Status, reason: str, draft: Draft | None = None) -> Run:
        """Record a run that changes no file. With the draft, its turns count as handled."""
        run.status, run.reason = status, redact(reason)
        if status not in ("held", "proposed", "rejected"):
            run.changes, run.quotes, run.dropped, run.moved, run.reasons, run.holds = [], [], [], [], {}, []
        with self.ledger.transaction():
            self.ledger.save(run)
            if draft:
                self.ledger.mark_handled(draft.cursor, draft.handles)
        self.on_end(run)
        return run

    def _find_history(self) -> None:
        moves.label(self.state, self.folder)
        if moves.may_have_moved(self.folder, self.ledger):
            with suppress(OSError), self._lock.acquire(timeout=READ_SECONDS):
                moves.follow(self.folder, self.ledger)

    def inherit(self, folder: Path) -> None:
        """Add the history of a folder whose memories have come here."""
        with Memory(folder) as old, old.locked(), self.locked():
            moves.take_history(self.ledger, old.ledger)
        if not os.path.lexists(folder):
            shutil.rmtree(old.state, ignore_errors=True)
