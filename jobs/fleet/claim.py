"""Which root a shard lives in. The root and the server hold one token, which changes at each start and stop.

So a root can move, but an empty one, or a copy that was left behind, is refused and cannot split a user's memory.
"""

import hashlib
import json
import os
import secrets
import socket
from contextlib import suppress
from typing import Any

from temporalio.client import Client
from temporalio.exceptions import WorkflowAlreadyStartedError

from ...settings.errors import DreamwardError, InputError
from ..users.formats import FORMAT, check_format
from ..users.homes import Homes
from .connection import unless_gone
from .desk import is_answering
from .layout import FLEET, Shard
from .workflows import Notice


class Claim:
    """Its user holds the root's lock."""

    def __init__(self, client: Client, shard: Shard, homes: Homes) -> None:
        self.client, self.shard, self._homes = client, shard, homes
        self._file = homes.root / "shard.json"
        self._place = hashlib.sha256(socket.gethostname().encode() + os.fsencode(homes.root)).hexdigest()[:16]
        self.token = ""

    async def take(self, by_force: bool = False) -> bool:
        """Returns whether the server knew this root. A refusal changes nothing, here or there."""
        known = self._read()
        await self._agree_on_count()
        run, held = await read_notice(self.client, self.shard.name)
        if held and held["place"] != self._place and await is_answering(self.client, self.shard):
            raise InputError("fleet.served_elsewhere", shard=self.shard)
        if held and held["token"] not in known and not by_force:
            raise InputError("fleet.stale_root" if known else "fleet.new_root", shard=self.shard, root=self._homes.root)
        await self._replace(run, held)
        return held.get("token") in known

    async def confirm(self) -> bool:
        """Returns False if the server has forgotten the shard, as a development server does when it stops."""
        _, held = await read_notice(self.client, self.shard.name)
        if held and held["token"] != self.token:
            raise DreamwardError("fleet.taken_over", shard=self.shard, root=self._homes.root)
        return bool(held)

    async def restore(self) -> None:
        await self._agree_on_count()
        await self._post(self.token)

    async def renew(self) -> None:
        """Every copy that was made before now is out of date."""
        run, held = await read_notice(self.client, self.shard.name)
        if held.get("token") == self.token:
            await self._replace(run, held)

    async def _replace(self, run: str | None, held: dict[str, Any]) -> None:
        """Wherever this is cut short, the root has the token that the server has. Of two rivals, one fails."""
        token = secrets.token_hex(8)
        self._write(token, *filter(None, [held.get("token")]))
        if run:
            with unless_gone():
                await self.client.get_workflow_handle(self.shard.name, run_id=run).terminate()
        await self._post(token)
        self._write(token)
        self.token = token

    async def _post(self, token: str) -> None:
        if not await self._start(self.shard.name, {"token": token, "place": self._place}):
            raise InputError("fleet.served_elsewhere", shard=self.shard)

    async def _agree_on_count(self) -> None:
        await self._start(FLEET, {"shards": self.shard.count, "format": FORMAT})
        if (count := await count_shards(self.client)) != self.shard.count:
            raise InputError("fleet.other_count", shard=self.shard, count=count)

    async def _start(self, name: str, memo: dict[str, Any]) -> bool:
        with suppress(WorkflowAlreadyStartedError):
            await self.client.start_workflow(Notice.run, id=name, task_queue=self.shard.name, memo=memo)
            return True
        return False

    def _read(self) -> list[str]:
        root = self._homes.root
        try:
            record = json.loads(self._file.read_bytes())
            shard, tokens = Shard(**record["shard"]), list(record["tokens"])
        except FileNotFoundError:
            if strangers := sum(Shard.of(key, self.shard.count) != self.shard for key in self._homes.user_keys()):
                raise InputError("fleet.strangers", root=root, count=strangers, shard=self.shard) from None
            return []
        except (ValueError, KeyError, TypeError):
            raise InputError("fleet.damaged_mark", file=self._file) from None
        if shard != self.shard:
            raise InputError("fleet.other_shard", root=root, found=shard, shard=self.shard)
        return tokens

    def _write(self, *tokens: str) -> None:
        draft = self._file.with_suffix(".new")
        with draft.open("w", encoding="utf-8") as file:
            json.dump({"shard": vars(self.shard), "tokens": tokens}, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._file)


async def count_shards(client: Client) -> int:
    """None have joined if it is 0. Workers and applications both ask this first, and so meet a newer format here."""
    _, memo = await read_notice(client, FLEET)
    if not memo:
        return 0
    check_format(memo.get("format", 1), FLEET)
    return int(memo["shards"])


async def read_notice(client: Client, name: str) -> tuple[str | None, dict[str, Any]]:
    """Its run and its memo, if there is one."""
    with unless_gone():
        found = await client.get_workflow_handle(name).describe()
        return found.run_id, dict(await found.memo())
    return None, {}
