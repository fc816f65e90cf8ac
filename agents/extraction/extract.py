"""Extraction: the turns that were not handled before become one run."""

from collections.abc import Sequence
from pathlib import Path

from ...memory.draft import Draft, Evidence
from ...memory.history import expire_suggestions
from ...memory.run import Run
from ...sandbox.memory_tools import Said
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..briefing import conversation_prompts
from ..drivers.embedded import extract_embedded
from ..helper import Helper, built_in
from ..lasting.gate import worth_a_call
from ..lasting.pastes import own_words
from ..lasting.pick import find_lasting
from ..models.choice import EMBEDDED, Choice, Request, choose, paused, writing_off
from ..workspace import Workspace
from .hearing import new_turns
from .own_saves import saved_by_itself
from .routing import routed

CURSOR = "extract"


def extract(workspace: Workspace, transcript: Path, request: Request, gate: bool = True) -> Run:
    memory, settings = workspace.memory, workspace.settings
    choice = choose(request, settings, settings.extract_model)
    if reason := writing_off(settings, "extract.enabled"):
        return memory.settle(Run("extract"), "skipped", reason)
    read = new_turns(workspace.project, transcript, memory.ledger.handled(CURSOR), paused_counts=not request.dry_run)
    if reason := paused(workspace.project.root) or ("" if read.turns else say("helper.nothing_new")):
        return memory.settle(Run("extract", model=choice.model, notes=list(read.notes)), "skipped", reason)

    def into(target: Workspace, run: Run, turns: Sequence[Turn]) -> Run:
        return extract_turns(target, run, choice, turns, request.dry_run, gate)

    return routed(workspace, Run("extract", model=choice.model, notes=list(read.notes)), read.turns, CURSOR, into)


def extract_turns(
    workspace: Workspace,
    run: Run,
    choice: Choice,
    turns: Sequence[Turn],
    dry_run: bool = False,
    gate: bool = True,
    newer: frozenset[str] = frozenset(),
) -> Run:
    """`newer` names the memories that were written after these turns, and that they may not overrule."""
    memory = workspace.memory
    run.conversation = turns[-1].conversation
    saved, rest = saved_by_itself(workspace, turns), _undigested(workspace, turns)
    saved |= {turn.id for turn, left in zip(turns, rest, strict=True) if turn.typed and not left.typed}
    turns = rest
    unsaved = [turn for turn in turns if turn.typed and turn.id not in saved]
    shown = [turn for turn in unsaved if not gate or passes_gate(turn)]
    if saved:
        run.notes.append(say("helper.saved_already", count=len(saved)))
    with memory.running(run):
        draft = memory.draft(run)
        draft.cursor, draft.handles, draft.newer = CURSOR, [turn.id for turn in turns], newer
        if not shown:
            reason = say("helper.gated", count=len(unsaved)) if unsaved else say("scopes.all_personal")
            reason = run.notes.pop() if saved and not unsaved else reason
            return memory.settle(run, "skipped", reason, None if dry_run else draft)
        if not dry_run:
            memory.check_writable()
            expire_suggestions(memory, workspace.settings.suggestion_days)
        if choice.driver == EMBEDDED:
            return extract_embedded(memory, draft, shown, dry_run)
        read_conversation(workspace, built_in("extract"), choice, draft, shown, turns)
        memory.commit(draft, dry_run)
    return run


def _undigested(workspace: Workspace, turns: Sequence[Turn]) -> Sequence[Turn]:
    if not (workspace.settings.vault or workspace.memory.ledger.handled("digest")):
        return turns
    from ..checkpoints.digested import without_digested

    return without_digested(workspace, turns)


def passes_gate(turn: Turn) -> bool:
    return worth_a_call(turn) or bool(find_lasting(turn))


def read_conversation(
    workspace: Workspace, helper: Helper, choice: Choice, draft: Draft, shown: Sequence[Turn], quotable: Sequence[Turn]
) -> None:
    """Have a language model fill the draft from these turns. Each of its writes must quote the person."""
    from ..drivers.thinking import think

    said = ground(draft, shown, quotable)
    prompts = conversation_prompts(shown, draft, workspace.settings.batch_characters)
    think(workspace, helper, choice, draft, prompts, said)


def ground(draft: Draft, shown: Sequence[Turn], quotable: Sequence[Turn]) -> list[Said]:
    """What a write may quote. Whatever in a message is not a source, such as a pasted log, is foreign."""
    draft.evidence = Evidence(foreign=[turn.typed for turn in shown if own_words(turn.typed) != turn.typed.strip()])
    return [Said(turn.typed, (own_words(turn.typed), turn.answers)) for turn in quotable]
