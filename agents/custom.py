"""Running a helper that the user wrote, in the same cage as ours."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from ..memory.likeness.similar import Similar
from ..memory.locks.dream import dream_lock
from ..memory.review.refusals import Refusals
from ..memory.run import Run
from ..settings.errors import InputError
from ..settings.messages import say
from ..transcripts.read import Transcript
from .briefing import memories, today
from .extraction.extract import read_conversation
from .extraction.hearing import new_turns
from .helper import Helper, load_helper
from .models.choice import EMBEDDED, Request, choose, paused, writing_off
from .workspace import Workspace


def run_helper(workspace: Workspace, definition: Path, transcript: Path | None, request: Request) -> Run:
    def hear(handled: set[str]) -> Transcript | None:
        return new_turns(workspace.project, transcript, handled) if transcript else None

    return run_defined(workspace, load_helper(definition), hear, request)


def run_defined(
    workspace: Workspace, helper: Helper, hear: Callable[[set[str]], Transcript | None], request: Request
) -> Run:
    """`hear` is told which turns were handled, and gives the others, or None if there is no conversation."""
    memory, cursor = workspace.memory, f"run:{helper.name}"
    read = hear(memory.ledger.handled(cursor))
    choice = choose(request, workspace.settings)
    if choice.driver == EMBEDDED:
        raise InputError("helper.needs_model", name=helper.name)
    if helper.trigger == "turn" and read is None:
        raise InputError("helper.needs_transcript", name=helper.name)
    run = Run(helper.name, model=choice.model, notes=[*helper.notes, *(read.notes if read else ())])
    nothing_new = say("helper.nothing_new") if read and not read.turns else ""
    if reason := writing_off(workspace.settings) or paused(workspace.project.root) or nothing_new:
        return memory.settle(run, "skipped", reason)
    lock = dream_lock(memory, take=not request.dry_run) if helper.trigger == "dream" else nullcontext("")
    with memory.running(run), lock as busy:
        if busy:
            return memory.settle(run, "skipped", busy)
        draft = memory.draft(run)
        if not request.dry_run:
            memory.check_writable()
        if read:
            draft.cursor, draft.handles = cursor, [turn.id for turn in read.turns]
            read_conversation(workspace, helper, choice, draft, read.turns, read.turns)
        else:
            import anyio

            from .drivers.thinking import think

            draft.is_correction, draft.refusals = False, Refusals(memory.ledger.turned_down())
            nearest = Similar.of_files(draft.topics()).to(helper.prompt, 20)
            shown = memories(
                draft, list(dict.fromkeys([*nearest, *draft.topics()])), workspace.settings.group_characters
            )
            anyio.run(think, workspace, helper, choice, draft, [f"{today()}\n\n{shown}"])
        memory.commit(draft, request.dry_run)
    return run
