"""Turns in batches, each of which is one run. A batch that is read late never overrules what was said after it."""

import time
from collections.abc import Iterable, Iterator, Sequence

from ..agents.dream import digest
from ..agents.extraction.extract import CURSOR, extract_turns
from ..agents.extraction.routing import routed
from ..agents.models.choice import Choice
from ..agents.upkeep import SAID
from ..agents.workspace import Workspace
from ..memory.folder import Snapshot
from ..memory.run import Run
from ..policies.writes import kind_of
from ..transcripts.turn import Turn


def size_of(turn: Turn) -> int:
    return len(turn.typed) + len(turn.reply)


def batches(turns: Iterable[Turn], characters: int) -> Iterator[list[Turn]]:
    batch: list[Turn] = []
    used = 0
    for turn in turns:
        if batch and used + size_of(turn) > characters:
            yield batch
            batch, used = [], 0
        batch.append(turn)
        used += size_of(turn)
    if batch:
        yield batch


def extract_batch(
    workspace: Workspace, choice: Choice, turns: Sequence[Turn], notes: Iterable[str] = (), is_past: bool = False
) -> Run:
    """With `is_past`, a memory that no batch wrote counts as said when its file was last changed."""

    def into(target: Workspace, run: Run, part: Sequence[Turn]) -> Run:
        return _extract(target, run, choice, part, is_past)

    return routed(workspace, Run("extract", model=choice.model, notes=list(notes)), turns, CURSOR, into)


def _extract(workspace: Workspace, run: Run, choice: Choice, turns: Sequence[Turn], is_past: bool) -> Run:
    memory = workspace.memory
    typed = max(turn.time.timestamp() if turn.time else time.time() for turn in turns)
    said: dict[str, float] = {}
    for text, _, when in (item.partition(" ") for item in memory.ledger.handled(SAID)):
        said[text] = max(said.get(text, 0), float(when))
    is_late = is_past or any(when > typed for when in said.values())
    folder = memory.snapshot() if is_late else Snapshot(memory.folder)
    newer = frozenset(
        path
        for path, text in folder.files.items()
        if kind_of(path) == "memory" and said.get(digest(path, text), folder.modified[path] * is_past) > typed
    )
    run = extract_turns(workspace, run, choice, turns, newer=newer)
    with memory.ledger.transaction():
        memory.ledger.mark_handled(SAID, [f"{digest(c.path, c.after)} {typed}" for c in run.changes if c.after])
    return run
