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
    if reason := writing_off(workspace.settings, "extract.enabled"):
        _skip(workspace, job, "idle", reason)
        return False
    if reason := paused(workspace.project.root):
        _skip(workspace, job, "paused", reason)
        return False
    read = _read(workspace, queue, job)
    if read is None:
        return False
    turns = _due(workspace, job, read)
    if turns:
        _extract(workspace, queue, job, turns, read.notes)
    return bool(turns)


def _read(workspace: Workspace, queue: Queue, job: Job) -> Transcript | None:
    """If the log cannot be read, the job is put to rest."""
    try:
        handled = workspace.memory.ledger.handled(CURSOR)
        handled.update(*(batch.turns for batch in queue.aside(job.root, handled)))
        return read_log(workspace, job, handled)
    except InputError as error:
        if os.path.lexists(job.log):
            failed = workspace.memory.settle(Run("extract", cause=error.key), "failed", str(error))
            job.rest("given_up", failed.reason)
        else:
            _skip(workspace, job, "idle", say("jobs.no_log", path=job.log))
        return None


def _due(workspace: Workspace, job: Job, read: Transcript) -> list[Turn]:
    """The turns to extract now. If there are none, the job is put to rest."""
    turns = [turn for turn in read.turns if not is_under_way(turn, job)]
    if not turns:
        _skip(workspace, job, "idle", paused(workspace.project.root, job.conversation))
        return []
    if job.is_read_only or turns[-1].is_read_only:
        # Turns from before the host went read-only are read once the conversation is over.
        turns = [turn for turn in turns if was_writable(turn, job)]
        if not (turns and job.is_over):
            _skip(workspace, job, "counting" if turns else "idle", say("jobs.read_only"))
            return []
    if len(turns) < workspace.settings.every_turns and not job.is_over and not job.tries:
        job.rest("counting")
        return []
    return turns


def _skip(workspace: Workspace, job: Job, state: State, reason: str) -> None:
    """The history gets the reason, if there is one, once for each turn."""
    if reason and job.turn_ended > job.tried:
        workspace.memory.settle(Run("extract"), "skipped", reason)
    job.rest(state)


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
