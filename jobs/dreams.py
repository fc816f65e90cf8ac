"""When a dream starts by itself, and one try at a dream's job."""

import time
from contextlib import suppress

from ..agents.dream import dream
from ..agents.models.choice import Request, paused, writing_off
from ..agents.workspace import Workspace
from ..memory.locks import claude_code as consolidate_lock
from ..memory.run import Run
from .job import STRIKES, Job
from .queue import Queue


def queue_dream_if_due(workspace: Workspace, queue: Queue, after: Job) -> None:
    """The hours count from the last dream, ours or Claude Code's, or else from the first conversation."""
    memory, settings, job = workspace.memory, workspace.settings, queue.get(after.root, "")
    if writing_off(settings, "dream.enabled") or job.state not in ("idle", "given_up"):
        return
    last = job.tried
    with suppress(OSError):
        last = max(last, (memory.folder / consolidate_lock.NAME).lstat().st_mtime)
    if time.time() - last < settings.dream_hours * 3600:
        return
    ours = memory.ledger.last("dream", "committed", "unchanged", "held", "rejected")
    last = max(last, ours.started if ours else 0)
    conversations = memory.ledger.conversations_since(last)
    if len(conversations) < settings.dream_conversations:
        return
    if time.time() - (last or conversations[0]) >= settings.dream_hours * 3600:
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
