"""The job that only looks for other programs' edits, and what `status` says of those and of the other scopes."""

import time

from ..agents.scopes import other_memories
from ..agents.workspace import Workspace
from ..memory.external import DROPPED_MUCH
from ..memory.review.holds import WINDOW
from ..memory.store import Memory
from ..settings.messages import say
from .queue import Queue

LOOK = "look"
"""Stands in a job for the log, which is otherwise an absolute path."""


def queue_look(queue: Queue, root: str, cwd: str, heard: float, environment: dict[str, str]) -> None:
    with queue.editing(root, LOOK) as job:
        job.state, job.cwd, job.heard, job.environment = "due", cwd, heard, environment


def unseen(workspace: Workspace) -> list[str]:
    """What the person would miss in this folder's counts."""
    others = [note for how, memory in other_memories(workspace) for note in (*_drops(memory), *_failed(how, memory))]
    return [*_drops(workspace.memory), *others, *held_elsewhere(workspace)]


def held_elsewhere(workspace: Workspace) -> list[str]:
    return [
        say("scopes.held", count=len(held), folder=memory.folder, options=options)
        for options, memory in other_memories(workspace)
        if (held := memory.ledger.with_status("held"))
    ]


def _failed(options: str, memory: Memory) -> list[str]:
    failed = [run for run in memory.ledger.records("failed", time.time() - WINDOW) if not run.by_person]
    return [say("scopes.failed", count=len(failed), reason=run.reason, options=options) for run in failed[-1:]]


def _drops(memory: Memory) -> list[str]:
    return [
        say("scopes.dropped_in", reason=run.reason, folder=memory.folder, run=run.id)
        for run in memory.ledger.records("committed", time.time() - WINDOW)
        if run.cause == DROPPED_MUCH and not run.undone_by
    ]
