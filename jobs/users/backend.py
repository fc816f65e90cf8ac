"""Where a memory lives: behind the local queue, on a fleet, or in a project."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

from ...agents.workspace import Workspace


class Backend(Protocol):
    """`key` is `key_of` a user id. Each method may be called from any event loop, and a short-lived one too."""

    place: str
    """The same for two that reach the same users."""

    async def call(self, key: str, operation: str, arguments: Mapping[str, Any]) -> Any:
        """The answer of one of `operations`, or its `DreamwardError`. Both ways it is plain JSON."""

    async def erase(self, key: str) -> None:
        """Remove all of one user, with the turns that wait."""

    def open(self, key: str) -> AbstractContextManager[Workspace]:
        """For a helper that works in this thread. It blocks."""
