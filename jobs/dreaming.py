"""A dream that the person starts and then watches."""

import threading
import time
from contextvars import copy_context

from ..agents.dream import dream
from ..agents.models.choice import Request
from ..agents.workspace import Workspace, workspace_at
from ..memory.run import Run
from ..settings.progress import listening
from .failures import as_known


class Dreaming:
    """It does not keep the process alive. A dream that is cut off has changed nothing, and is recorded as failed."""

    def __init__(self, workspace: Workspace) -> None:
        self.started, self.done, self.total = time.time(), 0, 0
        self.outcome: Run | str | None = None
        """At its end: the run, or why none could start."""
        threading.Thread(target=copy_context().run, args=(self._dream, workspace), daemon=True).start()

    def _dream(self, asked: Workspace) -> None:
        try:
            with listening(self._hear), workspace_at(asked.project, asked.location) as workspace:
                self.outcome = dream(workspace, Request())
        except Exception as error:
            self.outcome = str(as_known(error))

    def _hear(self, step: str, done: int, total: int) -> None:
        if step == "dreaming":
            self.done, self.total = done, total
