"""One extraction over two folders: what is meant for all projects goes to the personal memory, and only there."""

from collections.abc import Sequence

from ...memory.run import Run
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..scopes import has_personal
from ..workspace import Workspace
from .own_saves import saved_by_itself
from .personal import split


def divided(workspace: Workspace, turns: Sequence[Turn]) -> tuple[list[Turn], list[Turn]]:
    """The parts for the personal memory, and every turn with what is left of it for the project."""
    if not has_personal(workspace):
        return [], list(turns)
    pairs = [split(turn) for turn in turns]
    saved = saved_by_itself(workspace, turns) if any(part for part, _ in pairs) else set()
    parts = [part for part, _ in pairs if part and part.id not in saved]
    return parts, [turn if turn.id in saved else left for turn, (_, left) in zip(turns, pairs, strict=True)]


def pointer_to(personal: Run) -> str:
    return say("scopes.personal_run", run=personal.id, status=say(f"cli.status_{personal.status}"))


def outweighs(personal: Run, ours: Run) -> bool:
    """Whether only the personal run has something to show."""
    return not ours.cause and _weight(personal) > _weight(ours)


def _weight(run: Run) -> tuple[bool, bool, bool]:
    return run.status == "committed", bool(run.changes), run.status != "skipped"
