"""A project's own memory, as the commands see it. It has no end users, so it takes no notice of their keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.workspace import Workspace, open_workspace
from ..jobs.users import operations
from ..jobs.users.homes import Helpers
from ..jobs.users.lenders import lend
from ..jobs.users.spans import trace_runs
from ..jobs.users.waits import in_own_thread
from ..settings.errors import InputError
from ..settings.layers import configured_language
from ..settings.messages import speaking


class OwnProject:
    def __init__(self, project: Path, memory_dir: Path | None, model: Helpers) -> None:
        self._project, self._memory_dir, self._model = project, memory_dir, model
        self.place = str(project)

    async def call(self, key: str, operation: str, arguments: Mapping[str, Any]) -> Any:
        model = lend(self._model) if operation in operations.SLOW else None
        return await in_own_thread(partial(self._call, operation, arguments, model))

    async def erase(self, key: str) -> None:
        raise InputError("library.not_a_user")

    @contextmanager
    def open(self, key: str = "") -> Iterator[Workspace]:
        with speaking(configured_language()), open_workspace(self._project, self._memory_dir) as workspace:
            trace_runs(workspace.memory)
            yield workspace

    def _call(self, operation: str, arguments: Mapping[str, Any], model: Helpers) -> Any:
        with operations.known_errors(), self.open() as workspace:
            return operations.call(workspace, operation, arguments, operations.request_for(model))
