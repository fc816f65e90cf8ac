"""What the worker does around any job, in every scope: record others' edits before it, and update the search after."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain

from ..agents.scopes import other_memories
from ..agents.switches import memory_off, paused
from ..agents.workspace import Workspace
from ..memory.external import HELPER, record_external
from ..memory.search.find import refresh
from ..memory.store import Memory
from ..settings.errors import DreamwardError
from .failures import record_failure


@contextmanager
def watched(workspace: Workspace) -> Iterator[None]:
    if not (memory_off(workspace.settings) or paused(workspace.project.root)):
        _in_each(workspace, HELPER, record_external)
    yield
    if not memory_off(workspace.settings):
        _in_each(workspace, "search", refresh)


def _in_each(workspace: Workspace, name: str, step: Callable[[Memory], object]) -> None:
    """A fault is recorded in its folder's history, and does not keep a turn from being extracted."""
    with suppress(DreamwardError):  # another scope's state is damaged, which `status` reports
        for memory in chain([workspace.memory], (memory for _, memory in other_memories(workspace))):
            try:
                step(memory)
            except Exception as error:
                record_failure(memory, name, error)
