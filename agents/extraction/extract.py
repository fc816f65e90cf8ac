"""Extraction: the turns that were not handled before become one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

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
from ..lasting.pastes import has_paste, own_words
from ..lasting.pick import find_lasting
from ..models.choice import EMBEDDED, Choice, Request, choose
from ..scopes import personal_location
from ..switches import paused, writing_off
from ..workspace import Workspace, workspace_at
from .hearing import new_turns
from .lateness import note_said, said_after, typed_at
from .own_saves import saved_by_itself
from .routing import divided, outweighs, pointer_to

CURSOR = "extract"


@dataclass(frozen=True)
class Plan:
    choice: Choice
    dry_run: bool = False
    gate: bool = True
    source: Literal["named", "new", "past"] = "new"
    """Where the turns are from. Only a transcript that the person has named may overrule what was said after it."""


def extract(workspace: Workspace, transcript: Path, request: Request, gate: bool = True) -> Run:
    """The command: all of a transcript's new turns as one run."""
    memory, settings = workspace.memory, workspace.settings
    choice = choose(request, settings, settings.extract_model)
    if reason := writing_off(settings, "extract.enabled"):
        return memory.settle(Run("extract"), "skipped", reason)
    read = new_turns(workspace.project, transcript, memory.ledger.handled(CURSOR), paused_counts=not request.dry_run)
    if reason := paused(workspace.project.root) or ("" if read.turns else say("helper.nothing_new")):
        return memory.settle(Run("extract", model=choice.model, notes=list(read.notes)), "skipped", reason)
    return extract_turns(workspace, Plan(choice, request.dry_run, gate, "named"), read.turns, read.notes)


def extract_turns(workspace: Workspace, plan: Plan, turns: Sequence[Turn], notes: Sequence[str] = ()) -> Run:
    """Returns the project's run, unless only the personal memory's has something to show."""
    parts, rest = divided(workspace, turns)
    personal = _into_personal(workspace, plan, parts) if parts else None
    if personal is None:
        return _into(workspace, plan, rest, notes)
    pointer = pointer_to(personal)
    # The personal run comes first, so that if it must be tried again, the turns are still new to the project.
    if personal.status == "failed" or personal.cause:
        shown = personal
    else:
        ours = _into(workspace, plan, rest, [*notes, pointer])
        shown = personal if outweighs(personal, ours) else ours
    shown.notes += [note for note in (*notes, pointer) if note not in shown.notes]
    return shown


def _into_personal(workspace: Workspace, plan: Plan, parts: list[Turn]) -> Run | None:
    with workspace_at(workspace.project, personal_location()) as personal:
        handled = personal.memory.ledger.handled(CURSOR)
        new = [part for part in parts if part.id not in handled]
        return _into(personal, plan, new, ()) if new else None


def _into(workspace: Workspace, plan: Plan, turns: Sequence[Turn], notes: Sequence[str]) -> Run:
    """One folder's run: the gate, the helper that fills the draft, and the commit."""
    memory, typed = workspace.memory, typed_at(turns)
    run = Run("extract", model=plan.choice.model, conversation=turns[-1].conversation, notes=list(notes))
    turns, saved = _without_saved(workspace, turns)
    unsaved = [turn for turn in turns if turn.typed and turn.id not in saved]
    shown = [turn for turn in unsaved if not plan.gate or passes_gate(turn)]
    if saved and unsaved:
        run.notes.append(say("helper.saved_already", count=len(saved)))
    result = run
    with memory.running(run):
        draft = memory.draft(run)
        draft.cursor, draft.handles = CURSOR, [turn.id for turn in turns]
        if not shown:
            return memory.settle(run, "skipped", _why_none(len(unsaved), len(saved)), None if plan.dry_run else draft)
        if plan.source != "named":
            draft.newer = said_after(memory, typed, is_past=plan.source == "past")
        if not plan.dry_run:
            memory.check_writable()
            expire_suggestions(memory, workspace.settings.suggestion_days)
        if plan.choice.driver == EMBEDDED:
            result = extract_embedded(memory, draft, shown, plan.dry_run)
        else:
            read_conversation(workspace, built_in("extract"), plan.choice, draft, shown, turns)
            memory.commit(draft, plan.dry_run)
    if plan.source != "named" and not plan.dry_run:
        note_said(memory, result, typed)
    return result


def _without_saved(workspace: Workspace, turns: Sequence[Turn]) -> tuple[Sequence[Turn], set[str]]:
    """The turns less what a digest took, and the ids of those from which nothing is left to save."""
    saved, rest = saved_by_itself(workspace, turns), _undigested(workspace, turns)
    return rest, saved | {turn.id for turn, left in zip(turns, rest, strict=True) if turn.typed and not left.typed}


def _why_none(unsaved: int, saved: int) -> str:
    if unsaved:
        return say("helper.gated", count=unsaved)
    return say("helper.saved_already", count=saved) if saved else say("scopes.all_personal")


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
    draft.evidence = Evidence(foreign=[turn.typed for turn in shown if has_paste(turn.typed)])
    return [Said(turn.typed, (own_words(turn.typed), turn.answers)) for turn in quotable]
