"""One run in which an application's own agent works the tools. It brings its own model and limits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from ..memory.locks.dream import dream_lock
from ..memory.review.refusals import Refusals
from ..memory.run import Run
from ..sandbox.tools import Toolbox
from ..settings.errors import DreamwardError
from ..transcripts.turn import Turn
from .drivers.thinking import equip
from .extraction.extract import ground
from .helper import Helper
from .switches import paused, writing_off
from .workspace import Workspace


@contextmanager
def caged(
    workspace: Workspace, run: Run, tools: tuple[str, ...], turns: Sequence[Turn] | None, dry_run: bool
) -> Iterator[tuple[Toolbox, str]]:
    """Yields the tools and what to tell of them, and then commits. One that may delete counts as a dream."""
    memory, is_dream = workspace.memory, "memory_delete" in tools and turns is None
    helper = Helper(run.helper, "", trigger="dream" if is_dream else "manual", tools=tools)
    with dream_lock(memory, take=not dry_run) if is_dream else nullcontext("") as busy:
        if reason := writing_off(workspace.settings) or paused(workspace.project.root) or busy:
            raise DreamwardError("library.cage_refused", reason=memory.settle(run, "skipped", reason).reason)
        draft = memory.draft(run)
        if turns is None:
            draft.is_correction, draft.refusals = False, Refusals(memory.ledger.turned_down())
        grounds = None if turns is None else ground(draft, turns, turns)
        equipment = equip(workspace, helper, "tools", draft, grounds)
        with memory.running(run):
            yield equipment
            memory.commit(draft, dry_run)
