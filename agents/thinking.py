"""Letting a language model fill a draft, one batch after another. Every call to a model starts here."""

import tomllib
import warnings
from collections.abc import Iterable, Sequence

import anyio
from pydantic_ai import UsageLimits
from pydantic_ai.models import Model

from ..memory.draft import Draft, Evidence
from ..sandbox.memory_tools import Said
from ..sandbox.tools import Toolbox, withdrawn_tools
from ..settings.errors import DreamwardError
from .briefing import situation
from .choice import Choice
from .failures import cause_of, explain
from .helper import DEFINITIONS, Helper
from .meter import Meter
from .models import build_model
from .proposals import proposal_agent, stage
from .spend import Spend
from .tool_loop import tool_agent
from .workspace import Workspace

MAX_REPLY_TOKENS = 8192

_DRIVERS = tomllib.loads((DEFINITIONS / "drivers.toml").read_text(encoding="utf-8"))


async def think(
    workspace: Workspace,
    helper: Helper,
    choice: Choice,
    draft: Draft,
    prompts: Iterable[str],
    said: Sequence[Said] | None = None,
) -> None:
    """`prompts` is drawn from lazily, so that each can show what the batches before it staged."""
    settings, scope = workspace.settings, workspace.project.scope(workspace.memory.folder)
    may_delete = helper.trigger == "dream" and said is None
    wanted = [tool for tool in helper.tools if choice.driver == "tools" or tool.startswith("memory_")]
    toolbox = Toolbox(draft, scope, settings, withdrawn_tools(wanted, may_delete, settings), said)
    draft.evidence = draft.evidence or Evidence()
    instructions = "\n\n".join([helper.prompt, _driver_text(choice, toolbox, said is not None)])
    if choice.driver == "tools":
        withdrawn = [str(toolbox.withdrawn["shell"])] if "shell" in wanted and "shell" in toolbox.withdrawn else []
        instructions = "\n\n".join([instructions, situation(scope), *withdrawn])
        draft.run.notes += withdrawn
    # A warning may say that the provider is retiring this model.
    with warnings.catch_warnings(record=True) as caught, Spend() as spend:
        async with build_model(choice.model, settings) as model:
            for prompt in prompts:
                meter = Meter(draft.run, helper.limits(settings), spend, settings)
                await _batch(model, choice, instructions, prompt, toolbox, meter)
    draft.run.notes += dict.fromkeys(cause_of(w.message) for w in caught if issubclass(w.category, UserWarning))


async def _batch(model: Model, choice: Choice, instructions: str, prompt: str, toolbox: Toolbox, meter: Meter) -> None:
    agent = (
        tool_agent(model, instructions, toolbox) if choice.driver == "tools" else proposal_agent(model, instructions)
    )
    with anyio.move_on_after(meter.limits.seconds) as deadline:
        try:
            result = await agent.run(
                prompt,
                capabilities=[meter],
                usage_limits=UsageLimits(request_limit=None),
                model_settings={"max_tokens": MAX_REPLY_TOKENS},
            )
        except DreamwardError:
            raise
        except Exception as error:  # a client that is sent nonsense can raise anything
            raise explain(error, model) from error
        if choice.driver == "proposals":
            await stage(result.output, toolbox)
    if deadline.cancelled_caught:
        raise DreamwardError("model.limit", limit=meter.limits.seconds, key="seconds")


def _driver_text(choice: Choice, toolbox: Toolbox, needs_quotes: bool) -> str:
    text: str = _DRIVERS[choice.driver].replace("QUOTE", _DRIVERS["proposals_quote"] * needs_quotes)
    if choice.driver == "proposals" and "memory_delete" in toolbox.offered:
        text += _DRIVERS["proposals_delete"]
    return text.strip()
