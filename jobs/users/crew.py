"""The threads of the local queue. They hold only the users who are being served; all that can wait is on disk."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from opentelemetry import context as tracing

from ...settings.errors import DreamwardError
from ...settings.messages import say
from ...transcripts.turn import Turn
from .alarm import Alarm
from .homes import Helpers, Homes
from .inbox import Inbox
from .lenders import Lenders
from .operations import explained
from .schedule import KINDS, Entry, Schedule

THREADS = 8
MOST_WOKEN = 256
SETTLE_SECONDS, LONGEST_WAIT = 0.1, 2
"""Helpers and replies share one interpreter, so work waits for a lull in the replies, though not for long."""
RETRY_SECONDS = 60

_log = logging.getLogger("dreamward")


@dataclass
class _Task:
    model: Helpers
    latest: float = 0
    """When it starts even if there is no lull."""
    insist: bool = False
    cause: tracing.Context = field(default_factory=tracing.Context)


class Crew:
    def __init__(self, homes: Homes, lenders: Lenders) -> None:
        self._homes, self._lenders = homes, lenders
        self._schedule, self._alarm = Schedule(homes), Alarm()
        self._changed, self._reading = threading.Condition(), threading.Lock()
        self._ready: dict[str, _Task] = {}
        self._active: set[str] = set()
        self._threads = 0
        self._lull = 0.0
        """From this time on, the replies have paused."""
        self._rested = 0.0
        """The schedule is not read again before this time, so that however long, it takes a twentieth of the time."""
        self._first_dream = 0.0
        """Before this time no dream is due, so their entries, which may be very many, are not read."""
        self._own: dict[str, Helpers] = {}
        """For a user whose turns still wait, the model of their run, which the application may have let go of."""
        self._has_looked = False

    def give_way(self) -> None:
        self._lull = time.monotonic() + SETTLE_SECONDS

    def take(self, key: str, turns: Sequence[Turn], model: Helpers, identity: str, is_new: bool) -> None:
        """If the model `is_new` to this process, an earlier one may have left work for it."""
        self._homes.accept(key, turns, flush=False, model=identity)
        self._schedule.put(key, "turns", 0)
        with self._changed:
            if is_new or not self._has_looked:
                self._first_dream, self._has_looked = 0, True
                self._wake_in(0)
            self._own[key] = model
            self.give_way()
            latest = self._ready[key].latest if key in self._ready else time.monotonic() + LONGEST_WAIT
            self._add(key, _Task(model, latest, cause=tracing.get_current()))

    def erase(self, key: str) -> None:
        with self._changed:
            self._ready.pop(key, None)
        self._homes.erase(key)
        with self._changed:
            self._changed.wait_for(lambda: key not in self._active)
            self._own.pop(key, None)
        self._schedule.remove(key)
        self._note_late_turns(key)

    def drain(self, seconds: float) -> bool:
        deadline, tried = time.monotonic() + seconds, set[str]()
        with self._changed:
            for task in self._ready.values():
                task.insist = True
            tried.update(self._ready, self._active)
        self._wake(tried)
        while self.finish(deadline - time.monotonic()):
            if not self._wake(tried):
                return not any(self._schedule.entries("turns"))
        return False

    def finish(self, seconds: float) -> bool:
        """Wait for the work in hand, and take up no other."""
        with self._changed:
            for task in self._ready.values():
                task.latest = 0
            self._changed.notify_all()
            timeout = min(seconds, threading.TIMEOUT_MAX)
            return self._changed.wait_for(lambda: not self._ready and not self._active, timeout)

    def _add(self, key: str, task: _Task) -> None:
        self._ready[key] = task
        if self._threads < min(THREADS, len(self._ready.keys() | self._active)):
            threading.Thread(target=self._serve, name="dreamward", daemon=True).start()
            self._threads += 1

    def _serve(self) -> None:
        while found := self._next():
            key, task = found
            token = tracing.attach(task.cause)
            try:
                self._do(key, task)
            except Exception as error:
                _log.warning(say("library.job_failed", key=key, cause=explained(error)))
                with suppress(OSError, DreamwardError):
                    self._schedule.put(key, "turns", RETRY_SECONDS)
                self._wake_in(RETRY_SECONDS)
            finally:
                tracing.detach(token)
                with self._changed:
                    self._active.remove(key)
                    self._changed.notify_all()

    def _next(self) -> tuple[str, _Task] | None:
        with self._changed:
            while key := next((key for key in self._ready if key not in self._active), None):
                if (early := min(self._ready[key].latest, self._lull) - time.monotonic()) <= 0:
                    self._active.add(key)
                    return key, self._ready.pop(key)
                self._changed.wait(early)
            self._threads -= 1
            return None

    def _do(self, key: str, task: _Task) -> None:
        left = self._homes.work(key, lambda: task.model, task.insist)
        if left.set_aside:
            _log.warning(say("fleet.set_aside", user=key, count=left.set_aside))
        if left.cause:
            _log.warning(say("library.job_failed", key=key, cause=left.cause))
        if left.seconds is None:
            self._schedule.remove(key)
        elif left.turns:
            self._schedule.put(key, "turns", left.seconds)
            self._schedule.remove(key, "dream")
            self._wake_in(left.seconds)
        else:
            self._schedule.put(key, "dream", left.seconds)
            self._schedule.remove(key, "turns")
            self._note_dream(time.time() + left.seconds)
            self._wake_in(left.seconds)
        if not left.turns:
            self._note_late_turns(key)

    def _note_late_turns(self, key: str) -> None:
        """Whoever brought them has a task of their own, but their entry may just have been removed."""
        with self._homes.inside(key):
            if Inbox().files():
                self._schedule.put(key, "turns", 0)
            else:
                self._own.pop(key, None)

    def _wake(self, tried: set[str] | None = None) -> bool:
        """Take up what is due, and say if there was any. With `tried`, also every other user whose turns wait."""
        with self._reading:
            return self._read_schedule(tried)

    def _read_schedule(self, tried: set[str] | None) -> bool:
        started, used, soonest, woken = time.time(), time.thread_time(), math.inf, 0
        with self._changed:
            kinds = KINDS if self._first_dream <= started else ("turns",)
            self._first_dream = math.inf if "dream" in kinds else self._first_dream
        for entry in self._schedule.entries(*kinds):
            insist = tried is not None and entry.kind == "turns"
            if (entry.due > started and not insist) or woken >= MOST_WOKEN:
                soonest = min(soonest, entry.due)
                if entry.kind == "dream":
                    self._note_dream(entry.due)
                continue
            if self._take_up(entry, insist, tried):
                woken += 1
        self._rested = time.monotonic() + 20 * (time.thread_time() - used)
        self._wake_in(min(soonest, self._first_dream) - time.time())
        return woken > 0

    def _take_up(self, entry: Entry, insist: bool, tried: set[str] | None) -> bool:
        key = entry.key
        try:
            model = self._own.get(key) or self._lenders.of(key)
        except (DreamwardError, OSError):  # it waits for that model, or for the user's return
            return False
        with self._changed:
            if key in self._ready or key in self._active or key in (tried or ()):
                return False
            self._add(key, _Task(model, insist=insist))
        if tried is not None:
            tried.add(key)
        return True

    def _note_dream(self, due: float) -> None:
        with self._changed:
            self._first_dream = min(self._first_dream, due)

    def _wake_in(self, seconds: float) -> None:
        self._alarm.set(max(seconds, self._rested - time.monotonic(), SETTLE_SECONDS), self._on_time)

    def _on_time(self) -> None:
        if len(self._ready) >= MOST_WOKEN:
            self._wake_in(1)
            return
        with suppress(OSError, DreamwardError):
            self._wake()
