"""Letting a language model fill a draft, one batch after another. Every call to a model starts here."""

import threading
import tomllib
import warnings
from collections.abc import Iterable, Sequence
from contextlib import nullcontext

import anyio
from pydantic_ai.models import Model

from ...memory.draft import Draft, Evidence
from ...sandbox.memory_tools import Said
from ...sandbox.tools import Toolbox, withdrawn_tools
from ...settings import places
from ...settings.errors import DreamwardError
from ..briefing import situation
from ..helper import DEFINITIONS, Helper
from ..models.choice import Choice
from ..models.failures import cause_of
from ..models.meter import Meter
from ..models.named import at_allowed_endpoint, build_model
from ..models.spend import Spend
from ..workspace import Workspace
from .one_call import metered
from .proposals import proposal_agent, stage
from .tool_loop import tool_agent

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
    settings = workspace.settings
    toolbox, briefing = equip(workspace, helper, choice.driver, draft, said)
    instructions = f"{helper.prompt}\n\n{briefing}"
    # A warning may say that the provider is retiring this model. To catch it changes the whole process, which is
    # ours only in a command: an application's helpers work in other threads.
    is_ours = threading.current_thread() is threading.main_thread() and not places.is_apart()
    with warnings.catch_warnings(record=True) if is_ours else nullcontext([]) as caught, Spend() as spend:
        lent = choice.lent and at_allowed_endpoint(choice.lent, settings)
        async with lent or build_model(choice.model, settings) as model:
            for prompt in prompts:
                meter = Meter(draft.run, helper.limits(settings), spend, settings)
                await _batch(model, choice, instructions, prompt, toolbox, meter)
    draft.run.notes += dict.fromkeys(cause_of(w.message) for w in caught if issubclass(w.category, UserWarning))


def equip(
    workspace: Workspace, helper: Helper, driver: str, draft: Draft, said: Sequence[Said] | None
) -> tuple[Toolbox, str]:
    """The helper's tools, and what it must be told of them. An end user's helper may have no project to look at."""
    settings, scope = workspace.settings, workspace.project.scope(workspace.memory.folder)
    may_look = driver == "tools" and (settings.read_project or not places.is_apart())
    may_delete = helper.trigger == "dream" and said is None
    wanted = [tool for tool in helper.tools if may_look or tool.startswith("memory_")]
    toolbox = Toolbox(draft, scope, settings, withdrawn_tools(wanted, may_delete, settings), said)
    draft.evidence = draft.evidence or Evidence()
    withdrawn = [str(toolbox.withdrawn["shell"])] if "shell" in wanted and "shell" in toolbox.withdrawn else []
    draft.run.notes += withdrawn
    texts = [_driver_text(driver, toolbox, said is not None), *[situation(scope)] * may_look, *withdrawn]
    return toolbox, "\n\n".join(texts)


async def _batch(model: Model, choice: Choice, instructions: str, prompt: str, toolbox: Toolbox, meter: Meter) -> None:
    agent = (
        tool_agent(model, instructions, toolbox) if choice.driver == "tools" else proposal_agent(model, instructions)
    )
    with anyio.move_on_after(meter.limits.seconds) as deadline:
        output = await metered(agent, model, prompt, meter, MAX_REPLY_TOKENS)
        if choice.driver == "proposals":
            await stage(output, toolbox)
    if deadline.cancelled_caught:
        raise DreamwardError("model.limit", limit=meter.limits.seconds, key="seconds")


def _driver_text(driver: str, toolbox: Toolbox, needs_quotes: bool) -> str:
    text: str = _DRIVERS[driver].replace("QUOTE", _DRIVERS["proposals_quote"] * needs_quotes)
    if driver == "proposals" and "memory_delete" in toolbox.offered:
        text += _DRIVERS["proposals_delete"]
    return text.strip()
