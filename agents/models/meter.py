"""Counting each request, trying a failed one again, and stopping a batch at its limits or at a bad reply."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import anyio
from opentelemetry.metrics import NoOpMeterProvider
from opentelemetry.trace import NoOpTracerProvider
from pydantic_ai import ModelRequest, ModelResponse, RetryModelRequest, RunContext, UserPromptPart
from pydantic_ai.capabilities import AbstractCapability, Instrumentation
from pydantic_ai.exceptions import ModelAPIError
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.models.instrumented import InstrumentationSettings
from pydantic_ai.models.wrapper import WrapperModel

from ...memory.run import Run
from ...settings.errors import DreamwardError
from ...settings.schema import Settings
from ..helper import Limits
from .failures import may_pass
from .replies import check_size
from .spend import Spend

PAUSES = (0.5, 1.5)
"""Seconds before the second and the third try of a request, unless the server names its own."""
LONGEST_PAUSE = 20
_WRITING = ("memory_write", "memory_edit", "memory_delete", "shell")
"""After one of these, some models end with an empty reply. Before, it may have cost us a fact."""
_OTHER_ENDINGS = {
    **dict.fromkeys(("insufficient_system_resource", "error", "abort", "aborted", "network_error"), "error"),
    **dict.fromkeys(("guardrail_intervened", "sensitive"), "content_filter"),
    **dict.fromkeys(("model_length", "max_tokens"), "length"),
}
"""Servers that speak OpenAI's API have words of their own, which pydantic-ai passes on as no ending at all."""
UNTRACED = Instrumentation(
    settings=InstrumentationSettings(tracer_provider=NoOpTracerProvider(), meter_provider=NoOpMeterProvider())
)
"""For every agent of ours. It keeps memory text out of an application's spans, and pydantic-ai's banner away."""


class _OneRequest(WrapperModel):
    """pydantic-ai would continue a paused reply with further requests, which no capability is told of."""

    async def request(self, *arguments: Any, **named: Any) -> ModelResponse:
        response = await super().request(*arguments, **named)
        return replace(response, state="complete", finish_reason="error") if response.state == "suspended" else response


@dataclass
class Meter(AbstractCapability[None]):
    run: Run
    limits: Limits
    spend: Spend
    settings: Settings
    requests: int = 0
    tokens: int = 0
    has_written: bool = False

    async def before_model_request(
        self, ctx: RunContext[None], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        if self.requests >= self.limits.requests:
            raise DreamwardError("model.limit", limit=self.limits.requests, key="requests")
        self.requests += 1
        return replace(request_context, model=_OneRequest(request_context.model))

    async def prepare_model_request(
        self, ctx: RunContext[None], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Called for each try."""
        self.spend.take_request(self.settings)
        self.run.usage["requests"] += 1
        return request_context

    async def on_model_request_error(
        self, ctx: RunContext[None], *, request_context: ModelRequestContext, error: Exception
    ) -> ModelResponse:
        if not isinstance(error, ModelAPIError) or request_context.attempt > len(PAUSES) or not may_pass(error):
            raise error
        pause = PAUSES[request_context.attempt - 1] if error.retry_after is None else error.retry_after
        if pause > min(LONGEST_PAUSE, self.limits.seconds / 4):
            raise error
        await anyio.sleep(pause)
        raise RetryModelRequest

    async def after_model_request(
        self, ctx: RunContext[None], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        self.run.usage["input_tokens"] += response.usage.input_tokens
        self.run.usage["output_tokens"] += response.usage.output_tokens
        self.tokens += response.usage.total_tokens
        cost = None
        with suppress(LookupError, ValueError):  # the price of this model is not known
            cost = float(response.cost().total_price)
            self.run.cost = (self.run.cost or 0) + cost
        self.spend.add(response.usage.total_tokens, cost)
        if self.tokens > self.limits.tokens:
            raise DreamwardError("model.limit", limit=self.limits.tokens, key="tokens")
        their_word = str((response.provider_details or {}).get("finish_reason"))
        ending = response.finish_reason or _OTHER_ENDINGS.get(their_word)
        if ending in ("length", "content_filter", "error"):
            raise DreamwardError(f"model.ended_{ending}")
        check_size(response)
        if self.requests == 1 and _was_truncated(request_context, response.usage.input_tokens):
            raise DreamwardError("faults.truncated", tokens=response.usage.input_tokens)
        self.has_written |= any(call.tool_name in _WRITING for call in response.tool_calls)
        if not self.has_written and not response.tool_calls and not (response.text or "").strip():
            raise DreamwardError("model.empty_reply")
        return response


def _was_truncated(request: ModelRequestContext, tokens: int) -> bool:
    """Ollama cuts a prompt to its window, or to half of it, and answers as if it had read it all.

    The sign is a count at a power of two, for more text than so many tokens hold.
    """
    if not any(abs(tokens - 2**power) <= 8 for power in range(10, 16)):
        return False
    sent = [message for message in request.messages if isinstance(message, ModelRequest)]
    texts = [str(part.content) for message in sent for part in message.parts if isinstance(part, UserPromptPart)]
    texts += [message.instructions or "" for message in sent[-1:]]
    return len(" ".join(" ".join(texts).split()).encode(errors="replace")) > tokens * 5
