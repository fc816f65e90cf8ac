"""The memories of all of an application's users."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..agents.models.choice import Request, choose
from ..jobs.fleet.client import Fleet
from ..jobs.users.backend import Backend
from ..jobs.users.homes import Homes, key_of
from ..jobs.users.local import LocalQueue
from ..settings.errors import InputError
from .memory import Memory, checked_model
from .reach import OfUser
from .twins import sync

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Memories:
    def __init__(
        self,
        where: str | Path | Fleet,
        *,
        model: "Model | str | None" = None,
        settings: Mapping[str, Any] | None = None,
        project: str | Path | None = None,
    ) -> None:
        """`where` is a folder, which is made when needed, or a `Fleet`, whose workers are given the rest.

        Helpers use `model`, or else the one that last served that user. `settings` has the keys of a settings file.
        Helpers can read a `project` only if one is given, and then every user's can.
        """
        if isinstance(where, Fleet):
            if (model, settings, project) != (None, None, None):
                raise InputError("library.set_on_workers")
            self._backend: Backend = where._backend
            return
        if not isinstance(where, str | os.PathLike):
            raise InputError("library.bad_argument", name="where", expects="str | Path | Fleet")
        if not str(where).strip() or "\0" in str(where) or any(map(os.path.isfile, (where, *Path(where).parents))):
            raise InputError("library.bad_root", path=ascii(str(where)))
        if not isinstance(settings, Mapping | None):
            raise InputError("library.bad_argument", name="settings", expects="Mapping[str, Any]")
        homes = Homes(where, settings, project)
        for name in (model, homes.settings.model, homes.settings.extract_model, homes.settings.dream_model):
            if name and isinstance(name, str):  # a misspelt one is told now, and not in the background
                choose(Request(name), homes.settings)
        self._backend = LocalQueue(homes, checked_model(model))

    def of(self, user: str = "") -> Memory:
        """Any string is a user. The empty one is that of an application with only one."""
        return Memory(OfUser(self._backend, key_of(user)))

    async def drain(self, seconds: float = 60) -> bool:
        """Wait for the queued turns.

        In a folder, False means that some are left. Those stay queued, across a restart too.
        On a fleet, True means that the server has them all, saved yet or not. The others would end with this process.
        """
        return await self._backend.drain(seconds)

    drain_sync = sync(drain)
