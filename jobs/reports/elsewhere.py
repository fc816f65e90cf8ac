"""What the person would miss by looking at one folder: other scopes' held and failed runs, and large drops."""

import time

from ...agents.scopes import other_memories
from ...agents.workspace import Workspace
from ...memory.external import DROPPED_MUCH
from ...memory.review.holds import WINDOW
from ...memory.run import Run
from ...memory.store import Memory
from ...settings.messages import say


def unseen(workspace: Workspace) -> list[str]:
    notes = _drops(workspace.memory)
    for options, memory in other_memories(workspace):
        notes += _drops(memory)
        if failed := _failed(memory, time.time() - WINDOW):
            notes.append(say("scopes.failed", count=len(failed), reason=failed[-1].reason, options=options))
    return [*notes, *held_elsewhere(workspace)]


def held_elsewhere(workspace: Workspace) -> list[str]:
    return [
        say("scopes.held", count=len(held), folder=memory.folder, options=options)
        for options, memory in other_memories(workspace)
        if (held := memory.ledger.records("held", 0))
    ]


def failed_elsewhere(workspace: Workspace, since: float) -> list[tuple[str, Run]]:
    """Each with the options that choose its scope. A run is recorded only in the folder that it worked on."""
    return [(options, run) for options, memory in other_memories(workspace) for run in _failed(memory, since)]


def _failed(memory: Memory, since: float) -> list[Run]:
    return [run for run in memory.ledger.records("failed", since) if not run.by_person]


def _drops(memory: Memory) -> list[str]:
    return [
        say("scopes.dropped_in", reason=run.reason, folder=memory.folder, run=run.id)
        for run in memory.ledger.records("committed", time.time() - WINDOW)
        if run.cause == DROPPED_MUCH and not run.undone_by
    ]
