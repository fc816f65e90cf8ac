"""Saving a digest's entries. The sound ones are one run, and each doubtful one waits as a run of its own."""

from collections.abc import Sequence
from contextlib import ExitStack

from ...memory.draft import Draft
from ...memory.format.naming import add_entry
from ...memory.locations.scopes import personal_folder
from ...memory.okf.entry import Entry
from ...memory.run import Run
from ...memory.store import Memory
from ...policies.verdict import Denied
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..extraction.own_saves import began
from ..scopes import has_personal
from .citing import Cited
from .known import DIGEST, Known, added_by
from .shelves import Shelves


def standing(shelves: Shelves) -> list[Entry]:
    """All that is saved for this project, the personal memory included."""
    with ExitStack() as stack:
        entries = [entry for memory in _memories(shelves, stack) for entry in shelves.entries_of(memory)]
    return list(filter(shelves.is_ours, entries))


def save_sound(shelves: Shelves, run: Run, cited: Sequence[Cited], turns: Sequence[Turn], dry_run: bool) -> list[Cited]:
    """Commits the run, and returns the doubtful entries. What was saved while the model thought counts too."""
    memory = shelves.target.memory
    with memory.locked():
        draft, new = memory.draft(run), _news(shelves, cited, turns)
        draft.cursor, draft.handles = DIGEST, [turn.id for turn in turns]
        if len(new) < len(cited):
            run.notes.append(say("checkpoints.known", count=len(cited) - len(new)))
        for one in new:
            if not one.doubt:
                _stage(shelves, draft, one)
        if memory.vault_project and _has_extracted(shelves.own.memory, turns):
            if draft.changes():
                run.notes.append(say("checkpoints.extraction_first"))
            else:
                run.reason = say("checkpoints.extraction_first")
        is_too_late = memory.commit(draft, dry_run).status == "skipped"
    return [one for one in new if one.doubt and not is_too_late]


def suggest(shelves: Shelves, source: Run, one: Cited, dry_run: bool) -> Run:
    memory = shelves.target.memory
    run = Run(DIGEST, model=source.model, conversation=source.conversation, holds=["suggestion"], notes=[one.doubt])
    with memory.locked(), memory.running(run):
        draft = memory.draft(run)
        _stage(shelves, draft, one)
        if memory.commit(draft, dry_run).status == "held":
            source.notes.append(say("checkpoints.waits", run=run.id))
    return run


def overtake(memory: Memory, run: Run, turns: Sequence[Turn]) -> None:
    """The suggestions that this run has saved need no answer any more."""
    saved, typed = Known(runs=[run]), "\n".join(turn.typed for turn in turns)
    with memory.locked():
        for other in memory.ledger.with_status("held"):
            if "suggestion" in other.holds and saved.has("\n\n".join(added_by(other)), typed):
                memory.settle(other, "rejected", say("helper.overtaken", run=run.id))


def most_telling(runs: Sequence[Run]) -> Run:
    return max(runs, key=lambda run: (bool(run.cause), run.status == "committed", bool(run.changes)))


def _has_extracted(memory: Memory, turns: Sequence[Turn]) -> bool:
    return any(run.helper == "extract" for run in memory.ledger.with_status("committed", began(turns)))


def _memories(shelves: Shelves, stack: ExitStack) -> list[Memory]:
    is_there = has_personal(shelves.own) and personal_folder().is_dir()
    return [*shelves.memories, *([stack.enter_context(Memory(personal_folder()))] if is_there else [])]


def _news(shelves: Shelves, cited: Sequence[Cited], turns: Sequence[Turn]) -> list[Cited]:
    """What was saved from these turns counts even if it was corrected since. A suggestion stops no sound entry."""
    with ExitStack() as stack:
        ledgers = [memory.ledger for memory in _memories(shelves, stack)]
        held = [run for ledger in ledgers for run in ledger.with_status("held")]
        runs = [
            r for ledger in ledgers for r in (*ledger.turned_down(), *ledger.with_status("committed", began(turns)))
        ]
    known = Known(standing(shelves), [*runs, *(run for run in held if "suggestion" not in run.holds)], shelves.project)
    waiting = Known(runs=held, project=shelves.project)
    new: list[Cited] = []
    for one in sorted(cited, key=lambda one: bool(one.doubt)):
        text, typed = one.entry.content, one.turn.typed
        is_old = known.has(text, typed) or (one.doubt and waiting.has(text, typed))
        if not is_old and not Known(other.entry for other in new).has(text):
            new.append(one)
    return new


def _stage(shelves: Shelves, draft: Draft, one: Cited) -> None:
    try:
        draft.cite(add_entry(draft, one.entry, shelves.project, shelves.held_paths()), one.quote)
    except Denied as denial:
        draft.run.note_denial(DIGEST, denial)
