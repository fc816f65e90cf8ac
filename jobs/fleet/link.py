"""An application's side of the fleet, on one event loop. A shard that falls silent costs one wait, not one a reply."""

import asyncio
import json
import math
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError, WorkflowQueryRejectedError
from temporalio.common import QueryRejectCondition

from ...settings.errors import DreamwardError, InputError
from ..users.operations import SLOW
from .claim import count_shards
from .connection import configuration, connect, reaching, unless_gone
from .desk import SILENT, Slip, ask, is_answering, value_of
from .layout import Shard
from .outbox import SEND_SECONDS, Outbox, send
from .workflows import TURN_BYTES, Erasure, Folder, Parcel

IN_A_REPLY = {"context": 1.0, "tool": 5.0}
"""The operations that an agent's reply waits for, and for how many seconds."""
SILENT_SECONDS = 10
ERASE_SECONDS = 60
LAYOUT_SECONDS = 60
REMEMBERED = 1000


class Link:
    def __init__(self, address: str) -> None:
        self._configured = configuration(address)
        self._client: Client | None = None
        self._count, self._counted, self._counting = 0, -math.inf, asyncio.Lock()
        self._probes: dict[Shard | None, asyncio.Task[None]] = {}
        """One for each silent shard, until it answers. None stands for a fleet that has not been reached yet."""
        self._recent: dict[str, None] = {}
        self.outbox = Outbox(self._deliver)

    async def call(self, key: str, operation: str, arguments: Mapping[str, Any]) -> Any:
        question = json.dumps([key, operation, dict(arguments)])
        if len(question) > TURN_BYTES:
            raise InputError("fleet.too_large", megabytes=TURN_BYTES // 10**6)
        if operation in IN_A_REPLY and self._shard_of(key) in self._probes:
            raise self._silence(key)
        slip, text, has_replied = Slip(secrets.token_hex(16), question), "", False
        try:
            async with asyncio.timeout(IN_A_REPLY.get(operation)):
                client, shard = await self._find(key)
                desk, pause = shard.desk(int(key[:8], 16)), 0.25 if operation in SLOW else 0.02
                while (reply := await ask(client, desk, slip, SILENT_SECONDS)).is_known:
                    text, has_replied = text + reply.text, True
                    if len(text) == reply.length:
                        return value_of(text)
                    slip = Slip(slip.ticket, offset=len(text))
                    await asyncio.sleep(0 if reply.text else pause)
        except SILENT:
            if not has_replied and self._shard_of(key) not in self._probes:
                self._probes[self._shard_of(key)] = asyncio.create_task(self._probe(key, self._shard_of(key)))
        raise self._silence(key)

    async def erase(self, key: str) -> None:
        await self.outbox.drop(key)
        client, shard = await self._find(key)
        with reaching(self._configured):
            async with asyncio.timeout(SEND_SECONDS):
                with unless_gone():  # at once, so that a shard which is down shows those turns to no model later
                    await client.get_workflow_handle(shard.folder(key)).terminate()
                name = f"{shard.name}/erasure/{secrets.token_hex(8)}"
                erasure = await client.start_workflow(Erasure.run, key, id=name, task_queue=shard.name)
        try:
            await asyncio.wait_for(erasure.result(), ERASE_SECONDS)
        except (*SILENT, WorkflowFailureError):
            raise DreamwardError("fleet.erasure_waits", shard=shard, workflow=name) from None

    async def drain(self, seconds: float) -> bool:
        """Then waits for the rounds of the latest users, in the time that is left."""
        deadline = asyncio.get_running_loop().time() + seconds
        if not await self.outbox.flush(seconds):
            return False
        with suppress(DreamwardError, *SILENT):
            async with asyncio.timeout_at(deadline):
                for key in list(self._recent):
                    while await self._is_busy(key):
                        await asyncio.sleep(0.1)
                    self._recent.pop(key, None)
        return True

    async def _is_busy(self, key: str) -> bool:
        client, shard = await self._find(key)
        with unless_gone():
            workflow = client.get_workflow_handle(shard.folder(key))
            try:
                return await workflow.query(Folder.is_busy, reject_condition=QueryRejectCondition.NOT_OPEN)
            except WorkflowQueryRejectedError as closed:  # if it handed over just now, its successor must be asked
                return closed.status == WorkflowExecutionStatus.CONTINUED_AS_NEW
        return False

    async def _deliver(self, parcel: Parcel) -> None:
        client, shard = await self._find(parcel.key)
        with reaching(self._configured):
            await send(client, shard, parcel)
        self._recent[parcel.key] = self._recent.pop(parcel.key, None)
        if len(self._recent) > REMEMBERED:
            del self._recent[next(iter(self._recent))]

    async def _find(self, key: str) -> tuple[Client, Shard]:
        """The server says how many shards there are, so no application can be wrong about it."""
        with reaching(self._configured):
            async with asyncio.timeout(SILENT_SECONDS), self._counting:
                self._client = self._client or await connect(self._configured)
                if time.monotonic() - self._counted > LAYOUT_SECONDS:
                    if not (count := await count_shards(self._client)):
                        raise DreamwardError("fleet.no_workers", address=self._configured["target_host"])
                    self._count, self._counted = count, time.monotonic()
        return self._client, Shard.of(key, self._count)

    def _shard_of(self, key: str) -> Shard | None:
        return Shard.of(key, self._count) if self._count else None

    def _silence(self, key: str) -> DreamwardError:
        return DreamwardError("fleet.silent", shard=self._shard_of(key) or "?", address=self._configured["target_host"])

    async def _probe(self, key: str, silent: Shard | None) -> None:
        while True:
            with suppress(DreamwardError):
                if await is_answering(*await self._find(key)):
                    break
            await asyncio.sleep(1)
        del self._probes[silent]
