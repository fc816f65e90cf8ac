"""Turns in batches, each of which is one run, and when a batch that keeps failing is set aside."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..agents.briefing import in_batches
from ..agents.workspace import Workspace
from ..memory.run import Run
from ..transcripts.turn import Turn
from .failures import record_failure, went_unanswered
from .job import QUICK_TRIES, STRIKES, Job


def batches(turns: Iterable[Turn], characters: int) -> Iterator[list[Turn]]:
    return in_batches(turns, characters, lambda turn: len(turn.typed) + len(turn.reply))


def work_off(
    workspace: Workspace,
    job: Job,
    turns: Sequence[Turn],
    extract: Callable[[list[Turn]], Run],
    finish: Callable[[list[Turn], Run], None],
) -> Run | None:
    """Returns the run that stopped the job, if one did: at the cap, or by a failure that gets another try.

    `finish` is told of each batch that needs no further try. If its run failed, it is to be set aside.
    """
    size = workspace.settings.batch_characters
    others = batches((turn for turn in turns if turn.id not in job.batch), size)
    suspects = list(batches((turn for turn in turns if turn.id in job.batch), size))
    suspects.sort(key=lambda batch: job.batch.index(batch[-1].id))  # the one that failed last goes last
    if not suspects:
        job.strikes = 0
    # If the model answers the others, it is not out of order, and the fault lies with the suspects.
    go_last = job.tries > QUICK_TRIES and not job.strikes
    has_answered = False
    for batch in (*others, *suspects) if go_last else (*suspects, *others):
        try:
            run = extract(batch)
        except Exception as error:
            run = record_failure(workspace.memory, "extract", error)
        if run.cause == "model.capped":
            return run
        if run.status == "failed":
            _strike(job, batch, run, has_answered)
            if job.strikes < STRIKES:
                return run
        elif run.usage["requests"] or run.changes:
            has_answered = True
        job.batch, job.strikes, job.tries = [], 0, 0
        finish(batch, run)
    return None


def _strike(job: Job, batch: list[Turn], run: Run, has_answered: bool) -> None:
    """A batch that hit a limit is to blame. One that went unanswered is, once the model has answered another."""
    is_to_blame = has_answered or job.strikes > 0
    strikes = job.strikes
    job.fail(run)
    if went_unanswered(run):
        job.strikes = strikes + 1 if is_to_blame else strikes
    failed = [turn.id for turn in batch]
    if job.strikes:
        job.batch = failed
    elif went_unanswered(run):  # earlier suspects stay so, or they would spoil each later batch
        job.batch = [suspect for suspect in job.batch if suspect not in failed] + failed
    else:
        job.batch = []
