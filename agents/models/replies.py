"""Bounds on a reply, for a server that does not keep to the length that it was given."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from pydantic_ai import ModelResponse

from ...settings.errors import DreamwardError

MAX_BYTES = 8 * 1024 * 1024
"""As it arrives, and once it is unpacked."""
MAX_CHARACTERS = 1_000_000
MAX_OPERATIONS = 1000
"""The tokens that we ask for hold fewer tool calls than this."""


class HugeReplyError(DreamwardError):
    def __init__(self) -> None:
        super().__init__("faults.huge_reply")


def bound_reads(client: object) -> None:
    """The providers' clients read a body to its end, and offer no limit. This adds one to their HTTP client."""
    if hooks := getattr(getattr(client, "_client", None), "event_hooks", None):
        hooks["response"].append(_bound)


def check_size(response: ModelResponse) -> None:
    size = len(response.text or "") + sum(len(str(call.args)) for call in response.tool_calls)
    if size > MAX_CHARACTERS or len(response.tool_calls) > MAX_OPERATIONS:
        raise HugeReplyError


async def _bound(response: Any) -> None:
    whole = response.aiter_bytes

    async def bounded(chunk_size: int | None = None) -> AsyncGenerator[bytes, None]:
        size = 0
        async with aclosing(whole(chunk_size)) as chunks:
            async for chunk in chunks:
                if (size := size + len(chunk)) > MAX_BYTES:
                    raise HugeReplyError
                yield chunk

    response.aiter_bytes = bounded
