"""The two kinds of memory that an application can hold: an end user's, and a project's own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..agents.workspace import Workspace, open_workspace
from ..jobs.users import operations
from ..jobs.users.backend import Backend
from ..jobs.users.lenders import lend
from ..jobs.users.local import LocalQueue
from ..jobs.users.spans import trace_runs
from ..jobs.users.waits import in_own_thread
from ..settings.errors import InputError
from ..settings.layers import configured_language
from ..settings.messages import speaking
from .visits import end_visits

if TYPE_CHECKING:
    from pydantic_ai.models import Model

open_cages: ContextVar[tuple[list[object], ...]] = ContextVar("open_cages", default=())
"""A list for each cage round this code, which holds its memory until it ends."""


@dataclass(frozen=True)
class OfUser:
    backend: Backend
    key: str

    async def call(self, operation: str, arguments: Mapping[str, Any]) -> Any:
        if operation in operations.SLOW:
            self._check_is_free()
        return await self.backend.call(self.key, operation, arguments)

    async def erase(self) -> None:
        self._check_is_free()
        await end_visits(self.backend, self.key)
        await self.backend.erase(self.key)

    @contextmanager
    def open(self) -> Iterator[Workspace]:
        if not isinstance(self.backend, LocalQueue):
            raise InputError("library.not_here")
        self._check_is_free()
        with self.backend.homes.lock(self.key), self.backend.homes.open(self.key) as workspace:
            yield workspace

    def _check_is_free(self) -> None:
        """A user has one helper at a time, so this would wait for itself."""
        if any(self in held for held in open_cages.get()):
            raise InputError("library.in_a_cage")


@dataclass(frozen=True)
class OfProject:
    project: Path
    memory_dir: Path | None
    model: "Model | str | None"

    async def call(self, operation: str, arguments: Mapping[str, Any]) -> Any:
        model = lend(self.model) if operation in operations.SLOW else None
        return await in_own_thread(partial(self._call, operation, arguments, model))

    async def erase(self) -> None:
        raise InputError("library.not_a_user")

    @contextmanager
    def open(self) -> Iterator[Workspace]:
        with speaking(configured_language()), open_workspace(self.project, self.memory_dir) as workspace:
            trace_runs(workspace.memory)
            yield workspace

    def _call(self, operation: str, arguments: Mapping[str, Any], model: "Model | str | None") -> Any:
        with operations.known_errors(), self.open() as workspace:
            return operations.call(workspace, operation, arguments, operations.request_for(model))
