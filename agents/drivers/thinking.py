"""Letting a language model fill a draft, one batch after another."""

import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import anyio
from pydantic_ai.models import Model

from ...memory.draft import Draft, Evidence
from ...memory.run import Run
from ...sandbox.memory_tools import Said
from ...sandbox.tools import Toolbox, withdrawn_tools
from ...settings import places
from ...settings.errors import DreamwardError
from ..briefing import Prompt, situation
from ..helper import Helper
from ..models.choice import Choice
from ..models.failures import cause_of
from ..models.meter import Meter
from ..models.named import at_allowed_endpoint, build_model
from ..models.spend import Spend
from ..workspace import Workspace
from .one_call import metered
from .proposals import propose
from .texts import TEXTS
from .tool_loop import tool_agent


def think(
    workspace: Workspace,
    helper: Helper,
    choice: Choice,
    draft: Draft,
    prompts: Iterable[Prompt],
    said: Sequence[Said] | None = None,
) -> None:
    """`prompts` is drawn from lazily, so that each can show what the batches before it staged."""
    settings = workspace.settings
    toolbox, briefing = equip(workspace, helper, choice.driver, draft, said)
    instructions = f"{helper.prompt}\n\n{briefing}"

    async def each_batch(spend: Spend) -> None:
        lent = choice.lent and at_allowed_endpoint(choice.lent, settings)
        async with lent or build_model(choice.model, settings) as model:
            for prompt in prompts:
                meter = Meter(draft.run, helper.limits(settings), spend, settings)
                await _batch(model, choice, instructions, prompt, toolbox, meter)

    with _noting_warnings(draft.run), Spend() as spend:
        anyio.run(each_batch, spend)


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
    texts = [_driver_text(driver, toolbox, said is not None)]
    if may_look:
        texts.append(situation(scope))
    if "shell" in wanted and (denial := toolbox.withdrawn.get("shell")):
        texts.append(str(denial))
        draft.run.notes.append(str(denial))
    return toolbox, "\n\n".join(texts)


async def _batch(
    model: Model, choice: Choice, instructions: str, prompt: Prompt, toolbox: Toolbox, meter: Meter
) -> None:
    with anyio.move_on_after(meter.limits.seconds) as deadline:
        if choice.driver == "tools":
            await metered(tool_agent(model, instructions, toolbox), model, prompt.text, meter)
        else:
            await propose(model, instructions, prompt, toolbox, meter)
    if deadline.cancelled_caught:
        raise DreamwardError("model.limit", limit=meter.limits.seconds, key="seconds")


@contextmanager
def _noting_warnings(run: Run) -> Iterator[None]:
    """A warning may say that the provider is retiring this model.

    To catch it changes the whole process, which is ours only in a command: an application's helpers work in threads.
    """
    if threading.current_thread() is not threading.main_thread() or places.is_apart():
        yield
        return
    with warnings.catch_warnings(record=True) as caught:
        yield
    run.notes += dict.fromkeys(cause_of(one.message) for one in caught if issubclass(one.category, UserWarning))


def _driver_text(driver: str, toolbox: Toolbox, needs_quotes: bool) -> str:
    text = TEXTS[driver].replace("QUOTE", TEXTS["proposals_quote"] if needs_quotes else "")
    if driver == "proposals" and "memory_delete" in toolbox.offered:
        text += TEXTS["proposals_delete"]
    return text.strip()
