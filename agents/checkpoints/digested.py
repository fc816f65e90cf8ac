"""What extraction has to leave out of a turn, because a digest or an entry in the vault came first."""

from collections.abc import Sequence
from dataclasses import replace

from ...memory.format.prose import pieces
from ...transcripts.turn import Turn
from ..extraction.own_saves import began
from ..main_model import HELPER
from ..workspace import Workspace
from .known import DIGEST, Known
from .shelves import shelves_of


def without_digested(workspace: Workspace, turns: Sequence[Turn]) -> Sequence[Turn]:
    """Only those sentences go, for a message may hold more than a digest takes.

    What the vault had before does not count: no conversation loads it, which may be why the person says it again.
    """
    if workspace.location.origin in ("personal", "agent", "conversation"):
        return turns
    with shelves_of(workspace) as shelves:
        runs = [
            run
            for memory in shelves.memories
            for status in ("committed", "held", "rejected")
            for run in memory.ledger.with_status(status, began(turns))
            if run.helper == DIGEST or (run.helper == HELPER and memory.vault_project)
            if status == "committed" or "suggestion" not in run.holds
        ]
        known = Known(runs=runs, project=shelves.project)
    return [replace(turn, typed=_unknown(turn.typed, known)) for turn in turns]


def _unknown(typed: str, known: Known) -> str:
    rest = typed
    for piece in reversed(pieces(typed)):
        if known.has(piece.text, typed):
            rest = rest[: piece.start] + rest[piece.end :]
    return typed if rest == typed else rest.strip()
