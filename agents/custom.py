"""Running a helper that is a definition and no code: one of the user's, or a plain one of ours."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from ..memory.draft import Draft
from ..memory.likeness.similar import Similar
from ..memory.locks.dream import dream_lock
from ..memory.review.refusals import Refusals
from ..memory.run import Run
from ..settings.errors import InputError
from ..settings.messages import say
from ..transcripts.read import Transcript
from .briefing import Prompt, memories, today
from .extraction.extract import read_conversation
from .extraction.hearing import new_turns
from .helper import Helper, load_helper
from .models.choice import EMBEDDED, Choice, Request, choose, model_name
from .occasion import Occasion
from .switches import paused, writing_off
from .workspace import Workspace

NEAREST_FILES = 20


def run_helper(workspace: Workspace, definition: Path, transcript: Path | None, request: Request) -> Run:
    helper, read = load_helper(definition), None
    if transcript:
        read = new_turns(workspace.project, transcript, workspace.memory.ledger.handled(_cursor(helper)))
    return run_defined(workspace, helper, read, request)


def run_on_occasion(workspace: Workspace, helper: Helper, occasion: Occasion) -> Iterator[Run]:
    model = model_name(Request(), workspace.settings, workspace.settings.model_of(helper.name))
    if model == EMBEDDED:
        yield workspace.memory.settle(Run(helper.name), "skipped", say("helper.needs_model", name=helper.name))
    else:
        yield run_defined(workspace, helper, Transcript(occasion.turns), Request(model))


def run_defined(workspace: Workspace, helper: Helper, read: Transcript | None, request: Request) -> Run:
    """It is shown the turns that it has not handled or, without a conversation, the memories."""
    memory, choice = workspace.memory, choose(request, workspace.settings)
    if choice.driver == EMBEDDED:
        raise InputError("helper.needs_model", name=helper.name)
    if helper.trigger == "turn" and read is None:
        raise InputError("helper.needs_transcript", name=helper.name)
    run = Run(helper.name, model=choice.model, notes=[*helper.notes, *(read.notes if read else ())])
    if reason := writing_off(workspace.settings) or paused(workspace.project.root):
        return memory.settle(run, "skipped", reason)
    handled = memory.ledger.handled(_cursor(helper))
    turns = [turn for turn in read.turns if turn.id not in handled] if read else []
    if read and not turns:
        return memory.settle(run, "skipped", say("helper.nothing_new"))
    lock = dream_lock(memory, take=not request.dry_run) if helper.trigger == "dream" else nullcontext("")
    with memory.running(run), lock as busy:
        if busy:
            return memory.settle(run, "skipped", busy)
        draft = memory.draft(run)
        if not request.dry_run:
            memory.check_writable()
        if turns:
            draft.cursor, draft.handles = _cursor(helper), [turn.id for turn in turns]
            read_conversation(workspace, helper, choice, draft, turns, turns)
        else:
            _read_memories(workspace, helper, choice, draft)
        memory.commit(draft, request.dry_run)
    return run


def _read_memories(workspace: Workspace, helper: Helper, choice: Choice, draft: Draft) -> None:
    from .drivers.thinking import think

    draft.is_correction, draft.refusals = False, Refusals(workspace.memory.ledger.turned_down())
    nearest = Similar.of_files(draft.topics()).to(helper.prompt, NEAREST_FILES)
    shown = memories(draft, list(dict.fromkeys([*nearest, *draft.topics()])), workspace.settings.group_characters)
    think(workspace, helper, choice, draft, [Prompt(f"{today()}\n\n{shown}")])


def _cursor(helper: Helper) -> str:
    return f"run:{helper.name}"
