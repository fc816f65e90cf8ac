"""One extraction over two folders: what is meant for all projects goes to the personal memory, and only there."""

from collections.abc import Callable, Sequence

from ...memory.run import Run
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..scopes import has_personal, personal_location, workspace_at
from ..workspace import Workspace
from .own_saves import saved_by_itself
from .personal import split

Extractor = Callable[[Workspace, Run, Sequence[Turn]], Run]


def routed(workspace: Workspace, run: Run, turns: Sequence[Turn], cursor: str, extract: Extractor) -> Run:
    """Returns the project's run, unless only the personal one has something to show.

    The personal run comes first. If it must be tried again, the turns are then still new to the project.
    """
    pairs = [split(turn) if has_personal(workspace) else (None, turn) for turn in turns]
    saved = saved_by_itself(workspace, turns) if any(part for part, _ in pairs) else set()
    rest = [turn if turn.id in saved else left for turn, (_, left) in zip(turns, pairs, strict=True)]
    parts = [part for part, _ in pairs if part and part.id not in saved]
    if not parts or not (first := _personal(workspace, run, parts, cursor, extract)):
        return extract(workspace, run, rest)
    told = say("scopes.personal_run", run=first.id, status=say(f"cli.status_{first.status}"))
    if first.status == "failed" or first.cause:
        return _noting(first, *run.notes, told)
    run.notes.append(told)
    second = extract(workspace, run, rest)
    if second.cause or _weight(second) >= _weight(first):
        return second if second is run else _noting(second, told)
    return _noting(first, *run.notes)


def _personal(workspace: Workspace, like: Run, parts: list[Turn], cursor: str, extract: Extractor) -> Run | None:
    with workspace_at(workspace.project, personal_location()) as personal:
        handled = personal.memory.ledger.handled(cursor)
        new = [part for part in parts if part.id not in handled]
        return extract(personal, Run(like.helper, model=like.model), new) if new else None


def _weight(run: Run) -> tuple[bool, bool, bool]:
    return run.status == "committed", bool(run.changes), run.status != "skipped"


def _noting(run: Run, *notes: str) -> Run:
    run.notes += notes
    return run
