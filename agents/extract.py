"""Extraction: the turns that were not handled before become one run."""

from collections.abc import Sequence
from pathlib import Path

from ..memory.draft import Draft, Evidence
from ..memory.history import expire_suggestions
from ..memory.run import Run
from ..sandbox.memory_tools import Said
from ..settings import places
from ..settings.messages import say
from ..transcripts.read import read_transcript
from ..transcripts.turn import Turn
from .briefing import conversation_prompts
from .choice import EMBEDDED, Choice, Request, choose, switched_off
from .embedded import extract_embedded
from .helper import Helper, built_in
from .lasting.gate import worth_a_call
from .lasting.pastes import own_words
from .lasting.pick import find_lasting
from .workspace import Workspace

CURSOR = "extract"


def extract(workspace: Workspace, transcript: Path, request: Request, gate: bool = True) -> Run:
    memory, settings = workspace.memory, workspace.settings
    choice = choose(request, settings, settings.extract_model)
    if reason := switched_off(settings.extract_enabled, "extract.enabled"):
        return memory.settle(Run("extract"), "skipped", reason)
    read = read_transcript(transcript, memory.ledger.handled(CURSOR))
    run = Run("extract", model=choice.model, notes=list(read.notes))
    if not read.turns:
        return memory.settle(run, "skipped", say("helper.nothing_new"))
    run.conversation = read.turns[-1].conversation
    unsaved = [turn for turn in read.turns if not _saved_by_itself(turn, memory.folder)]
    turns = [turn for turn in unsaved if not gate or worth_a_call(turn) or find_lasting(turn)]
    if len(unsaved) < len(read.turns):
        run.notes.append(say("helper.saved_already", count=len(read.turns) - len(unsaved)))
    with memory.running(run):
        draft = memory.draft(run)
        draft.cursor, draft.handles = CURSOR, [turn.id for turn in read.turns]
        if not turns:
            reason = say("helper.gated", count=len(unsaved)) if unsaved else run.notes.pop()
            return memory.settle(run, "skipped", reason, None if request.dry_run else draft)
        if not request.dry_run:
            memory.check_writable()
            expire_suggestions(memory, settings.suggestion_days)
        if choice.driver == EMBEDDED:
            return extract_embedded(memory, draft, turns, request.dry_run)
        read_conversation(workspace, built_in("extract"), choice, draft, turns, read.turns)
        memory.commit(draft, request.dry_run)
    return run


def read_conversation(
    workspace: Workspace, helper: Helper, choice: Choice, draft: Draft, shown: Sequence[Turn], quotable: Sequence[Turn]
) -> None:
    """Have a language model fill the draft from these turns. Each of its writes must quote the person."""
    import anyio

    from .thinking import think

    said = [Said(turn.typed, (own_words(turn.typed), turn.answers)) for turn in quotable]
    # Whatever in a message is not a source, such as a pasted log, is foreign.
    draft.evidence = Evidence(foreign=[turn.typed for turn in shown if own_words(turn.typed) != turn.typed.strip()])
    prompts = conversation_prompts(shown, draft, workspace.settings.batch_characters)
    anyio.run(think, workspace, helper, choice, draft, prompts, said)


def _saved_by_itself(turn: Turn, folder: Path) -> bool:
    return any("\0" not in path and places.real(path).is_relative_to(folder) for path in turn.wrote)
