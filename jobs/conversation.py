"""One try at a conversation's job: the turns that are new, batch by batch."""

import os

from ..agents.extraction.extract import CURSOR, Plan, extract_turns
from ..agents.models.choice import Request, choose
from ..agents.switches import paused, writing_off
from ..agents.workspace import Workspace
from ..memory.run import Run
from ..settings.errors import InputError
from ..settings.messages import say
from ..transcripts.read import Transcript
from ..transcripts.turn import Turn
from .batches import work_off
from .job import Job, State
from .queue import Queue, SetAside
from .reading import is_under_way, read_log, was_writable


def extract_job(workspace: Workspace, queue: Queue, job: Job) -> bool:
    """Sets the job's new state, and returns whether any turn was read."""
    memory, settings, root = workspace.memory, workspace.settings, workspace.project.root

    def skip(state: State, reason: str) -> bool:
        if job.turn_ended > job.tried:
            memory.settle(Run("extract"), "skipped", reason)
        job.rest(state)
        return False

    if reason := writing_off(settings, "extract.enabled"):
        return skip("idle", reason)
    if reason := paused(root):
        return skip("paused", reason)
    try:
        read = _read(workspace, queue, job)
    except InputError as error:
        if not os.path.lexists(job.log):
            return skip("idle", say("jobs.no_log", path=job.log))
        job.rest("given_up", memory.settle(Run("extract", cause=error.key), "failed", str(error)).reason)
        return False
    turns = [turn for turn in read.turns if not is_under_way(turn, job)]
    if not turns:
        if reason := paused(root, job.conversation):
            return skip("idle", reason)
        job.rest("idle")
        return False
    if job.is_read_only or turns[-1].is_read_only:
        # Turns from before the host went read-only are read once the conversation is over.
        turns = [turn for turn in turns if was_writable(turn, job)]
        if not (turns and job.is_over):
            return skip("counting" if turns else "idle", say("jobs.read_only"))
    if len(turns) < settings.every_turns and not job.is_over and not job.tries:
        job.rest("counting")
        return False
    _extract(workspace, queue, job, turns, read.notes)
    return True


def _extract(workspace: Workspace, queue: Queue, job: Job, turns: list[Turn], notes: tuple[str, ...]) -> None:
    plan = Plan(choose(Request(), workspace.settings, workspace.settings.extract_model))
    given_up = ""

    def finish(batch: list[Turn], run: Run) -> None:
        nonlocal given_up, notes
        notes = ()  # the log's notes go with its first run
        if run.status == "failed":
            aside = SetAside(run.id, job.log, [turn.id for turn in batch], run.reason)
            queue.set_aside(job.root, aside)
            given_up = aside.notice

    stopped = work_off(workspace, job, turns, lambda batch: extract_turns(workspace, plan, batch, notes), finish)
    if not stopped:
        job.rest("given_up" if given_up else "idle", given_up)
    elif stopped.cause == "model.capped":
        job.rest("capped", stopped.reason)


def _read(workspace: Workspace, queue: Queue, job: Job) -> Transcript:
    handled = workspace.memory.ledger.handled(CURSOR)
    handled.update(*(batch.turns for batch in queue.aside(job.root, handled)))
    return read_log(workspace, job, handled)
