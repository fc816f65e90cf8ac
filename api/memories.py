"""The memories of all of an application's users."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..agents.models.choice import Request, choose
from ..jobs.fleet.client import Fleet, Remote
from ..jobs.users.homes import Homes, key_of
from ..jobs.users.local import LocalQueue
from ..settings.errors import InputError
from .arguments import checked_model, checked_path, checked_root, wrong
from .memory import Memory
from .twins import sync

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Memories:
    """A memory for each user of your application. Make one for the process, and give it to `Remember`.

    where: A folder, which is made when needed, or a `Fleet`. A fleet's workers are given the other three.
    model: The helpers' model: a pydantic-ai model, its name, or "embedded", which needs no key. By default it is the
        one that last served that user.
    settings: The keys of a settings file, such as {"limits.daily_requests": 50}. Limits count for each user.
    project: A folder that every user's helpers may read. By default they read only that user's memory.
    """

    def __init__(
        self,
        where: str | Path | Fleet,
        *,
        model: "Model | str | None" = None,
        settings: Mapping[str, Any] | None = None,
        project: str | Path | None = None,
    ) -> None:
        self._backend: LocalQueue | Remote
        if isinstance(where, Fleet):
            if (model, settings, project) != (None, None, None):
                raise InputError("library.set_on_workers")
            self._backend = where._backend
            return
        if not isinstance(settings, Mapping | None):
            raise wrong("settings", "Mapping[str, Any]")
        homes = Homes(checked_root(where), settings, None if project is None else checked_path(project, "project"))
        if model and isinstance(model, str):  # a misspelt one is told now, and not in the background
            choose(Request(model), homes.settings)
        self._backend = LocalQueue(homes, checked_model(model))

    def of(self, user: str = "") -> Memory:
        """One user's memory. Any string is an id, and the empty one is that of an application with one user."""
        return Memory._in(self._backend, key_of(user))

    async def drain(self, *, seconds: float = 60) -> bool:
        """Wait so long at most for the queued turns, and try failed ones once more. Call it at shutdown and in tests.

        In a folder, False means that some are left. Those stay queued, across a restart too.
        On a fleet, True means that the server has them all, saved yet or not. The others would end with this process.
        """
        if not isinstance(seconds, int | float) or not seconds >= 0:
            raise wrong("seconds", "float >= 0")
        return await self._backend.drain(seconds)

    drain_sync = sync(drain)
