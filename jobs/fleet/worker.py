"""One shard's worker: it claims its root, serves until it is told to stop, and finishes what it has begun."""

import asyncio
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from typing import Any

from filelock import FileLock, Timeout
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.worker import Worker

from ...settings.errors import DreamwardError, InputError
from ..users.homes import Homes
from ..users.inbox import Inbox
from .activities import Activities
from .claim import Claim
from .connection import UNREACHED, configuration, connect, reaching, unless_gone
from .desk import CLERKS, Clerk, Desk
from .layout import DESKS, Shard
from .outbox import send
from .workflows import Erasure, Folder, Notice, Parcel, Sweep

CHECK_SECONDS = 3
CACHED_WORKFLOWS = 500


def serve(address: str, shard: Shard, homes: Homes, jobs: int, take_over: bool, ready: Callable[[], None]) -> None:
    configured = configuration(address)
    try:
        lock = FileLock(homes.private() / "shard.lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise InputError("fleet.root_in_use", root=homes.root) from None
    # Or the first job would keep the desks waiting for a second.
    from ...agents.drivers import thinking  # noqa: F401

    async def run() -> None:
        claim = Claim(await connect(configured), shard, homes)
        with reaching(configured):
            if not await claim.take(take_over):
                await _wake_waiting(claim, homes)
            await _serve(claim, homes, jobs, ready)

    with lock:
        asyncio.run(run())


async def _serve(claim: Claim, homes: Homes, jobs: int, ready: Callable[[], None]) -> None:
    stop = asyncio.create_task(_stop_on_signal().wait())
    clerk = CLERKS[_desk_queue(claim)] = Clerk(homes, jobs)
    worker = partial(Worker, claim.client, sticky_queue_schedule_to_start_timeout=timedelta(seconds=2))
    with ThreadPoolExecutor(jobs) as threads, closing(clerk):
        doing = Activities(homes, claim, threads)
        async with (
            worker(
                task_queue=claim.shard.name,
                workflows=[Folder, Erasure, Sweep, Notice],
                activities=[doing.keep, doing.work, doing.erase, doing.sweep],
                max_concurrent_activities=jobs,
                max_concurrent_workflow_tasks=8,
                max_cached_workflows=CACHED_WORKFLOWS,
                max_heartbeat_throttle_interval=timedelta(seconds=2),
                graceful_shutdown_timeout=timedelta(days=1),
            ),
            worker(task_queue=_desk_queue(claim), workflows=[Desk]),
        ):
            await _open_desks(claim)
            ready()
            while not (await asyncio.wait([stop], timeout=CHECK_SECONDS))[0]:
                clerk.tidy()
                with suppress(*UNREACHED):  # the SDK logs an outage, and goes on polling
                    await _keep_claim(claim, homes)
            with suppress(*UNREACHED):
                await asyncio.wait_for(_close_desks(claim), CHECK_SECONDS)
    with suppress(*UNREACHED, DreamwardError):
        await asyncio.wait_for(claim.renew(), CHECK_SECONDS)


async def _keep_claim(claim: Claim, homes: Homes) -> None:
    if not await claim.confirm():
        await _open_desks(claim)
        await _wake_waiting(claim, homes)
        await claim.restore()  # last, so that all of it is tried again if some of it fails


def _desk_queue(claim: Claim) -> str:
    """No earlier worker of the shard polls it."""
    return f"{claim.shard.name}/desks/{claim.token}"


async def _open_desks(claim: Claim) -> None:
    anew: dict[str, Any] = {"id_conflict_policy": WorkflowIDConflictPolicy.TERMINATE_EXISTING}
    for number in range(DESKS):
        await claim.client.start_workflow(Desk.run, id=claim.shard.desk(number), task_queue=_desk_queue(claim), **anew)


async def _close_desks(claim: Claim) -> None:
    """A query to a closed workflow is turned down at once."""
    await claim.confirm()
    for number in range(DESKS):
        with unless_gone():
            await claim.client.get_workflow_handle(claim.shard.desk(number)).terminate()


async def _wake_waiting(claim: Claim, homes: Homes) -> None:
    """The server has no timer for the turns that wait in a root that is new to it."""

    def has_turns(key: str) -> bool:
        with homes.inside(key):
            return bool(Inbox().files())

    for key in await asyncio.to_thread(list, filter(has_turns, homes.user_keys())):
        await send(claim.client, claim.shard, Parcel(key))


def _stop_on_signal() -> asyncio.Event:
    """A second signal ends the process at once, which loses nothing."""
    stop, loop, numbers = asyncio.Event(), asyncio.get_running_loop(), (signal.SIGINT, signal.SIGTERM)

    def handle(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in numbers:
        signal.signal(number, handle)
    return stop
