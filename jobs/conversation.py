"""One try at a conversation's job: the turns that are new, batch by batch."""

import os

from ..agents.extraction.extract import CURSOR
from ..agents.models.choice import Request, choose, paused, writing_off
from ..agents.workspace import Workspace
from ..memory.run import Run
from ..settings.errors import InputError
from ..settings.messages import say
from ..transcripts.read import Transcript
from ..transcripts.turn import Turn
from .batches import batches, extract_batch
from .job import QUICK_TRIES, STRIKES, Job, State, went_unanswered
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
    choice = choose(Request(), workspace.settings, workspace.settings.extract_model)
    struck = [turn for turn in turns if turn.id in job.batch]
    others = batches((turn for turn in turns if turn.id not in job.batch), workspace.settings.batch_characters)
    job.strikes *= bool(struck)
    given_up, has_answered = "", False
    goes_last = job.tries > QUICK_TRIES and not job.strikes
    for batch in filter(None, (*others, struck) if goes_last else (struck, *others)):
        run = extract_batch(workspace, choice, batch, notes)
        if run.cause == "model.capped":
            return job.rest("capped", run.reason)
        if run.status == "failed":
            strikes = job.strikes
            job.fail(run)
            if went_unanswered(run):
                job.strikes = strikes + bool(has_answered or strikes)
            job.batch = [turn.id for turn in batch] if job.strikes or went_unanswered(run) else []
            if job.strikes < STRIKES:
                return None
            queue.set_aside(job.root, aside := SetAside(run.id, job.log, job.batch, run.reason))
            given_up = aside.notice
        has_answered |= run.status != "failed" and run.usage["requests"] > 0
        job.batch, job.strikes, job.tries, notes = [], 0, 0, ()
    return job.rest("given_up" if given_up else "idle", given_up)


def _read(workspace: Workspace, queue: Queue, job: Job) -> Transcript:
    handled = workspace.memory.ledger.handled(CURSOR)
    handled.update(*(batch.turns for batch in queue.aside(job.root, handled)))
    return read_log(workspace, job, handled)
