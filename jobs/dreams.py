"""When a dream starts by itself, and one try at a dream's job."""

import time
from contextlib import suppress

from ..agents.dream import dream
from ..agents.models.choice import Request
from ..agents.switches import paused, writing_off
from ..agents.workspace import Workspace
from ..memory.locks import claude_code as consolidate_lock
from ..memory.run import Run
from .job import STRIKES, Job
from .queue import Queue


def dream_due(workspace: Workspace, tried: float) -> float | None:
    """From when on, or None if that takes more conversations.

    Both counts start at the last dream, ours or Claude Code's, or at the last that was `tried` unasked. Before any,
    the hours count from the first conversation.
    """
    memory, settings = workspace.memory, workspace.settings
    if writing_off(settings, "dream.enabled"):
        return None
    ours = memory.ledger.last("dream", "committed", "unchanged", "held", "rejected")
    last = max(tried, ours.started if ours else 0)
    with suppress(OSError):
        last = max(last, (memory.folder / consolidate_lock.NAME).lstat().st_mtime)
    conversations = memory.ledger.conversations_since(last)
    if len(conversations) < settings.dream_conversations:
        return None
    return (last or conversations[0]) + settings.dream_hours * 3600


def queue_dream_if_due(workspace: Workspace, queue: Queue, after: Job) -> None:
    job = queue.get(after.root, "")
    due = dream_due(workspace, job.tried) if job.state in ("idle", "given_up") else None
    if due is not None and due <= time.time():
        with queue.editing(after.root, "") as job:
            job.cwd, job.host, job.environment = after.cwd, after.host, after.environment
            job.state, job.heard = "due", time.time()


def dream_job(workspace: Workspace, job: Job) -> None:
    if paused(workspace.project.root):
        return job.rest("paused")
    if reason := writing_off(workspace.settings, "dream.enabled"):
        workspace.memory.settle(Run("dream"), "skipped", reason)
        return job.rest("idle")
    run = dream(workspace, Request())
    if run.cause == "model.capped":
        return job.rest("capped", run.reason)
    if run.status == "failed":
        job.fail(run)
        if job.strikes < STRIKES:
            return None
    job.strikes = 0
    return job.rest("given_up", run.reason) if run.status == "failed" else job.rest("idle")
