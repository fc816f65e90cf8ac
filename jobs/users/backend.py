"""Where the users' memories live: behind the local queue, or on a fleet. Both do their work through `Homes`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from ...transcripts.turn import Turn

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Backend(Protocol):
    """`key` is `key_of` a user id. Each method may be called from any event loop, and a short-lived one too."""

    place: str
    """The same for two that reach the same users."""

    async def submit(self, key: str, turns: Sequence[Turn], model: "Model | None" = None) -> None:
        """Keep redacted turns for extraction. The reply waits for this. `model` is that of the run, on this loop."""

    async def call(self, key: str, operation: str, arguments: Mapping[str, Any]) -> Any:
        """The answer of `Homes.call` where that user lives, or its `DreamwardError`. Both ways it is plain JSON."""

    async def erase(self, key: str) -> None:
        """Remove all of one user, with the turns that wait."""

    async def drain(self, seconds: float) -> bool:
        """Wait at most so long for what was submitted here. Returns whether all of it is in safe hands."""
