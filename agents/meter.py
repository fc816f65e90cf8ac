"""Counting what a batch spends, and stopping it at its limits or at a reply that cannot be trusted."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic_ai import ModelResponse, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import ModelRequestContext

from ..memory.run import Run
from ..settings.errors import DreamwardError
from .helper import Limits


@dataclass
class Meter(AbstractCapability[None]):
    run: Run
    limits: Limits
    requests: int = 0
    tokens: int = 0

    async def before_model_request(
        self, ctx: RunContext[None], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        if self.requests >= self.limits.requests:
            raise DreamwardError("model.limit", limit=self.limits.requests, key="requests")
        self.requests += 1
        self.run.usage["requests"] += 1
        return request_context

    async def after_model_request(
        self, ctx: RunContext[None], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        self.run.usage["input_tokens"] += response.usage.input_tokens
        self.run.usage["output_tokens"] += response.usage.output_tokens
        self.tokens += response.usage.total_tokens
        with suppress(LookupError, ValueError):  # the price of this model is not known
            self.run.cost = (self.run.cost or 0) + float(response.cost().total_price)
        if self.tokens > self.limits.tokens:
            raise DreamwardError("model.limit", limit=self.limits.tokens, key="tokens")
        if response.finish_reason in ("length", "content_filter", "error"):
            raise DreamwardError(f"model.ended_{response.finish_reason}")
        if self.requests == 1 and not response.tool_calls and not (response.text or "").strip():
            raise DreamwardError("model.empty_reply")
        return response
