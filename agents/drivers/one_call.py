"""One call without tools that returns a typed value, metered and capped like any helper's."""

from typing import TypeVar

import anyio
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models import Model

from ...memory.run import Run
from ...settings.errors import DreamwardError
from ...settings.schema import Settings
from ..helper import Limits
from ..models.failures import explain
from ..models.meter import UNTRACED, Meter
from ..models.named import build_model
from ..models.shapes import output_for
from ..models.spend import Spend

REPLY_TOKENS = 8192

T = TypeVar("T")


def ask(
    run: Run, settings: Settings, instructions: str, prompt: str, shape: type[T], limits: Limits, reply_tokens: int
) -> T:
    """The run names the model, and is given the cost. The prompt must be redacted already."""

    async def call() -> T:
        with Spend() as spend, anyio.move_on_after(limits.seconds):
            async with build_model(run.model, settings) as model:
                meter = Meter(run, limits, spend, settings)
                return await metered(typed_agent(model, instructions, shape), model, prompt, meter, reply_tokens)
        raise DreamwardError("model.limit", limit=limits.seconds, key="seconds")

    return anyio.run(call)


def typed_agent(model: Model, instructions: str, shape: type[T]) -> Agent[None, T]:
    return Agent(model, instructions=instructions, output_type=output_for(model)(shape), retries=0)


async def metered(
    agent: Agent[None, T], model: Model, prompt: str, meter: Meter, reply_tokens: int = REPLY_TOKENS
) -> T:
    """The meter alone limits the requests, and whatever goes wrong becomes an error of ours."""
    try:
        result = await agent.run(
            prompt,
            capabilities=[meter, UNTRACED],
            usage_limits=UsageLimits(request_limit=None),
            model_settings={"max_tokens": reply_tokens},
        )
    except DreamwardError:
        raise
    except Exception as error:  # a client that is sent nonsense can raise anything
        raise explain(error, model) from error
    return result.output
