"""What Temporal keeps for a user. All that passes through here lands in a history: keys, redacted turns and counts.

Running workflows are replayed by the next release, so a change to the order of their steps needs `workflow.patched`.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy

from ..users.formats import FORMAT, check_format

PARCEL_BYTES = 200_000
"""Of the turns in one payload, unless one turn alone is larger. The server warns at 256 kB."""
TURN_BYTES = 1_000_000
"""The server refuses a payload of 2 MB."""
HISTORY_EVENTS, HISTORY_BYTES = 200, 4_000_000
LONG_WAIT = 600
HEARTBEAT_SECONDS = 8
VISIBLE_SECONDS = 60
"""By then, the server's list of workflows has caught up with them."""

_PATIENTLY: dict[str, Any] = {
    "start_to_close_timeout": timedelta(days=1),
    "heartbeat_timeout": timedelta(seconds=HEARTBEAT_SECONDS),
    "retry_policy": RetryPolicy(maximum_interval=timedelta(minutes=5)),
}

Record = dict[str, Any]
"""A redacted turn, as JSON."""


def size_of(turn: Record) -> int:
    return len(json.dumps(turn))


def first_parcel(turns: list[Record]) -> list[Record]:
    used = 0
    for count, turn in enumerate(turns):
        used += size_of(turn)
        if count and used > PARCEL_BYTES:
            return turns[:count]
    return turns[:]


@dataclass
class Parcel:
    key: str
    turns: list[Record] = field(default_factory=list)
    model: str | None = None
    """The label of the agent's."""
    due: float | None = 0
    """When the next round is, unless a turn comes first."""
    format: int = FORMAT

    def check(self) -> None:
        """In a workflow this fails only the task, so the server keeps the parcel for a worker that can read it."""
        check_format(self.format, f"user/{self.key}")


@dataclass
class Outcome:
    seconds: float | None = None
    """Until the next round, or None if that takes another turn."""
    cause: str = ""
    """The catalogue's key of what holds the user up."""
    set_aside: int = 0
    """Turns, in all."""


@workflow.defn(name="dreamward.folder", sandboxed=False)
class Folder:
    """One user's turns, in order. Those that come during a round go into the next together. It ends when idle."""

    @workflow.init
    def __init__(self, carried: Parcel) -> None:
        carried.check()
        self._key, self._turns, self._model, self._due = carried.key, carried.turns, carried.model, carried.due

    @workflow.signal
    def add(self, parcel: Parcel) -> None:
        parcel.check()
        self._turns += parcel.turns
        self._model, self._due = parcel.model or self._model, 0

    @workflow.query
    def is_busy(self) -> bool:
        return self._due == 0

    @workflow.run
    async def run(self, _: Parcel) -> None:
        # The server refuses to close a run while a signal is on its way, so none is lost at either end below.
        has_worked = False
        while self._due is not None:
            wait = self._due - workflow.time()
            # A run that waits would keep its turns on the server: only a closed one expires.
            if has_worked and (wait > LONG_WAIT or _is_long()) and sum(map(size_of, self._turns)) <= TURN_BYTES:
                workflow.continue_as_new(Parcel(self._key, self._turns, self._model, self._due), memo=workflow.memo())
            if wait > 0:
                with suppress(TimeoutError):
                    await workflow.wait_condition(self.is_busy, timeout=wait)
            self._due, has_worked = 0, True
            await self._hand_over()

    async def _hand_over(self) -> None:
        parcel = Parcel(self._key, first_parcel(self._turns), self._model)
        del self._turns[: len(parcel.turns)]
        if self._turns:
            await workflow.execute_activity("keep", parcel, **_PATIENTLY)
            return
        outcome = await workflow.execute_activity("work", parcel, result_type=Outcome, **_PATIENTLY)
        shown = {"cause": outcome.cause, "set_aside": outcome.set_aside}
        if shown != (workflow.memo() or {"cause": "", "set_aside": 0}):
            workflow.upsert_memo(shown)
        if not self._turns:
            self._due = None if outcome.seconds is None else workflow.time() + outcome.seconds


def _is_long() -> bool:
    info = workflow.info()
    return info.get_current_history_length() > HISTORY_EVENTS or info.get_current_history_size() > HISTORY_BYTES


@workflow.defn(name="dreamward.erasure", sandboxed=False)
class Erasure:
    @workflow.run
    async def run(self, key: str) -> None:
        last = await workflow.execute_activity("erase", key, **_PATIENTLY)
        await workflow.execute_activity("sweep", args=[key, last], **_PATIENTLY)
        name, on_its_own = f"{workflow.info().workflow_id}/sweep", workflow.ParentClosePolicy.ABANDON
        await workflow.start_child_workflow(Sweep.run, key, id=name, parent_close_policy=on_its_own)


@workflow.defn(name="dreamward.sweep", sandboxed=False)
class Sweep:
    """Deletes the histories that were too new to be listed when their user was erased."""

    @workflow.run
    async def run(self, key: str) -> None:
        await workflow.sleep(VISIBLE_SECONDS)
        await workflow.execute_activity("sweep", args=[key, None], **_PATIENTLY)


@workflow.defn(name="dreamward.notice", sandboxed=False)
class Notice:
    """It does nothing. Only one can have its id, and its memo can be read while no worker runs."""

    @workflow.run
    async def run(self) -> None:
        await workflow.wait_condition(lambda: False)
