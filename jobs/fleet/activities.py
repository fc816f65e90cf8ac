"""What a shard does when a workflow asks. Results, failures and logs name a cause by its key, and hold no text."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from temporalio import activity
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.exceptions import ApplicationError

from ...memory.run import Run
from ...settings.messages import say
from ..batches import batches
from ..job import STRIKES
from ..users.homes import Homes
from ..users.inbox import Inbox, from_json
from .claim import Claim
from .connection import unless_gone
from .naming import lender
from .workflows import Outcome, Parcel

T = TypeVar("T")
SUSPECT_ATTEMPT = 3
log = logging.getLogger("dreamward.fleet")


class Activities:
    def __init__(self, homes: Homes, claim: Claim, threads: Executor) -> None:
        self._homes, self._claim, self._client, self._threads = homes, claim, claim.client, threads
        self._one_suspect = threading.Lock()

    @activity.defn
    async def keep(self, parcel: Parcel) -> None:
        await _beating(parcel.key, self._in_home(parcel, lambda: None))

    @activity.defn
    async def work(self, parcel: Parcel) -> Outcome:
        is_suspect = activity.info().attempt >= SUSPECT_ATTEMPT
        return await _beating(parcel.key, self._in_home(parcel, lambda: self._round(parcel, is_suspect)))

    @activity.defn
    async def erase(self, key: str) -> str | None:
        """Returns the user's last run."""
        return await _beating(key, self._erase(key))

    @activity.defn
    async def sweep(self, key: str, last: str | None) -> None:
        await _beating(key, self._delete_histories(key, last))

    async def _in_home(self, parcel: Parcel, then: Callable[[], T]) -> T:
        parcel.check()
        loop, is_repeat = asyncio.get_running_loop(), activity.info().attempt > 1
        this = self._client.get_async_activity_handle(task_token=activity.info().task_token)

        def locked() -> T:
            with self._homes.lock(parcel.key):
                # Either raises if it is too late: the shard has moved, the user is erased, or a later attempt began.
                for check in (self._claim.confirm, this.heartbeat):
                    asyncio.run_coroutine_threadsafe(check(), loop).result()
                self._accept(parcel, is_repeat)
                return then()

        return await loop.run_in_executor(self._threads, locked)

    def _accept(self, parcel: Parcel, is_repeat: bool) -> None:
        with self._homes.inside(parcel.key):
            kept = {turn.id for kind in ("turn", "aside") for turn in Inbox().turns(kind)} if is_repeat else set()
        turns = [from_json(turn) for turn in parcel.turns if turn["id"] not in kept]
        self._homes.accept(parcel.key, turns, model=parcel.model or "")

    def _round(self, parcel: Parcel, is_suspect: bool) -> Outcome:
        key = parcel.key
        before = self._set_aside(key)
        with self._watched(key) if is_suspect and self._homes.folder(key).is_dir() else nullcontext():
            left = self._homes.work(key, lender(self._homes, key))
        after = self._set_aside(key)
        if after > before:
            log.warning(say("fleet.set_aside", user=key, count=after - before))
        if left.cause:
            log.warning(say("fleet.held_up", user=key, cause=left.cause, seconds=round(left.seconds or 0)))
        return Outcome(left.seconds, left.cause, after)

    def _set_aside(self, key: str) -> int:
        with self._homes.inside(key):
            return len(Inbox().files("aside"))

    @contextmanager
    def _watched(self, key: str) -> Iterator[None]:
        """A batch may kill the whole process. Suspects run one at a time, so that the tally falls on the right one."""
        tally = self._homes.folder(key) / "deaths"
        with self._one_suspect:
            if tally.exists() and tally.stat().st_size >= STRIKES:
                with self._homes.open(key) as workspace:
                    batch = next(batches(Inbox().turns(), workspace.settings.batch_characters), [])
                    Inbox().set_aside(batch)
                    workspace.memory.settle(Run("extract", cause="fleet.deadly"), "failed", say("fleet.deadly"))
                tally.unlink()
            with tally.open("ab") as file:
                file.write(b"x")
            try:
                yield
            finally:
                tally.unlink()

    async def _erase(self, key: str) -> str | None:
        await self._claim.confirm()
        name, last = self._claim.shard.folder(key), None
        with unless_gone():
            last = (await self._client.get_workflow_handle(name).describe()).run_id
            await self._client.get_workflow_handle(name).terminate()
        await asyncio.get_running_loop().run_in_executor(self._threads, self._homes.erase, key)
        return last

    async def _delete_histories(self, key: str, last: str | None) -> None:
        """One that is running began after the erasure."""
        name = self._claim.shard.folder(key)
        closed = self._client.list_workflows(f"WorkflowId = '{name}' AND ExecutionStatus != 'Running'")
        for run in filter(None, {last, *[found.run_id async for found in closed]}):
            execution = WorkflowExecution(workflow_id=name, run_id=run)
            request = DeleteWorkflowExecutionRequest(namespace=self._client.namespace, workflow_execution=execution)
            with unless_gone():
                await self._client.workflow_service.delete_workflow_execution(request, retry=True)


async def _beating(key: str, work: Coroutine[Any, Any, T]) -> T:
    """Heartbeats go on while it works. Temporal tries again if they stop, or if it fails."""
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=1))[0]:
            activity.heartbeat()
        return task.result()
    except Exception as error:
        cause = str(getattr(error, "key", "") or getattr(error, "strerror", "") or type(error).__name__)
    finally:
        task.cancel()
    log.warning(say("fleet.job_failed", user=key, cause=cause))
    raise ApplicationError(cause)  # out here, the error's own text is not chained to it
