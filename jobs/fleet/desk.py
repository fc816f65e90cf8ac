"""How an application reads and changes memory on a shard: by queries, which the server passes on and never stores.

A query handler must return at once. So it gives the question to a thread, and the client comes back with its ticket
until the answer is there. A question that is delivered twice is carried out once.
"""

import asyncio
import json
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.client import Client, WorkflowQueryFailedError, WorkflowQueryRejectedError
from temporalio.common import QueryRejectCondition

from ...policies.secrets.filter import redact
from ...settings.errors import DreamwardError, InputError
from ..users.homes import Homes
from ..users.operations import SLOW, explained
from .connection import UNREACHED
from .layout import Shard
from .naming import lender

PAGE = 200_000
"""Characters of an answer in one reply."""
HOLD_SECONDS = 0.1
KEPT_SECONDS = 30
SILENT = (*UNREACHED, WorkflowQueryRejectedError, WorkflowQueryFailedError)
"""The ways in which a query gets no reply."""


@dataclass
class Slip:
    ticket: str = ""
    question: str = ""
    """The JSON of a key, an operation and its arguments, on the first slip only."""
    offset: int = 0


@dataclass
class Reply:
    text: str = ""
    length: int | None = None
    """Of the whole answer, once there is one."""
    is_known: bool = True


class Clerk:
    """Operations that call a model have threads of their own, so that they hold up no reply."""

    def __init__(self, homes: Homes, jobs: int) -> None:
        self._homes = homes
        self._quick_threads, self._slow_threads = ThreadPoolExecutor(8), ThreadPoolExecutor(jobs)
        self._tickets: dict[str, tuple[float, Future[str]]] = {}
        self._lock = threading.Lock()

    def reply(self, slip: Slip) -> Reply:
        hold = 0.0
        with self._lock:
            if found := self._tickets.pop(slip.ticket, None):
                answer = found[1]
            elif slip.question:
                key, operation, arguments = json.loads(slip.question)
                threads = self._slow_threads if operation in SLOW else self._quick_threads
                answer, hold = threads.submit(self._answer, key, operation, arguments), HOLD_SECONDS
            else:
                return Reply(is_known=False)
            self._tickets[slip.ticket] = time.monotonic(), answer
        if not wait([answer], hold).done:
            return Reply()
        return Reply(answer.result()[slip.offset : slip.offset + PAGE], len(answer.result()))

    def tidy(self) -> None:
        """Forget the tickets that nobody has come back with."""
        with self._lock:
            for ticket in [t for t, (seen, _) in self._tickets.items() if seen < time.monotonic() - KEPT_SECONDS]:
                self._tickets.pop(ticket)[1].cancel()

    def close(self) -> None:
        for threads in (self._quick_threads, self._slow_threads):
            threads.shutdown(cancel_futures=True)

    def _answer(self, key: str, operation: str, arguments: dict[str, Any]) -> str:
        try:
            return json.dumps({"value": self._homes.call(key, operation, arguments, lender(self._homes, key))})
        except Exception as error:
            known = explained(error)
            return json.dumps({"error": redact(str(known)), "key": known.key, "input": isinstance(known, InputError)})


def value_of(answer: str) -> Any:
    found = json.loads(answer)
    if "error" not in found:
        return found["value"]
    error = (InputError if found["input"] else DreamwardError)(found["error"])
    error.key = found["key"]
    raise error


CLERKS: dict[str, Clerk] = {}
"""By task queue."""


@workflow.defn(name="dreamward.desk", sandboxed=False)
class Desk:
    """Its own state never changes, so what its query does cannot upset a replay."""

    @workflow.run
    async def run(self) -> None:
        await workflow.wait_condition(lambda: False)

    @workflow.query
    def ask(self, slip: Slip) -> Reply:
        return CLERKS[workflow.info().task_queue].reply(slip)


async def ask(client: Client, desk: str, slip: Slip, seconds: float) -> Reply:
    async with asyncio.timeout(seconds):
        return await client.get_workflow_handle(desk).query(
            Desk.ask, slip, reject_condition=QueryRejectCondition.NOT_OPEN, rpc_timeout=timedelta(seconds=seconds + 1)
        )


async def is_answering(client: Client, shard: Shard) -> bool:
    with suppress(*SILENT):
        await ask(client, shard.desk(0), Slip(), 3)
        return True
    return False
