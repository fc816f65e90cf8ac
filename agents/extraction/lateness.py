"""A batch that is read late, after a failure or by a backfill, never overrules what was said after it."""

import time
from collections.abc import Sequence

from ...memory.run import Run
from ...memory.store import Memory
from ...policies.writes import kind_of
from ...transcripts.turn import Turn
from ..dream import fingerprint

SAID = "said"
"""The cursor that keeps, for each text that a batch wrote, when its turns were typed."""


def typed_at(turns: Sequence[Turn]) -> float:
    return max(turn.time.timestamp() if turn.time else time.time() for turn in turns)


def said_after(memory: Memory, typed: float, is_past: bool) -> frozenset[str]:
    """The paths of such memories. With `is_past`, one that no batch wrote counts as said when it was last changed."""
    said: dict[str, float] = {}
    for item in memory.ledger.handled(SAID):
        text, _, when = item.partition(" ")
        said[text] = max(said.get(text, 0), float(when))
    if not is_past and all(when <= typed for when in said.values()):
        return frozenset()
    folder = memory.snapshot()
    return frozenset(
        path
        for path, text in folder.files.items()
        if kind_of(path) == "memory"
        and said.get(fingerprint(path, text), folder.modified[path] if is_past else 0) > typed
    )


def note_said(memory: Memory, run: Run, typed: float) -> None:
    items = [f"{fingerprint(change.path, change.after)} {typed}" for change in run.changes if change.after]
    with memory.ledger.transaction():
        memory.ledger.mark_handled(SAID, items)
