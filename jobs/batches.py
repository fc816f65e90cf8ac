"""Turns in batches, each of which is one run. A batch that is read late never overrules what was said after it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence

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
from .job import QUICK_TRIES, STRIKES, Job, went_unanswered
from .reports.news import as_known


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
    struck = [turn for turn in turns if turn.id in job.batch]
    others = batches((turn for turn in turns if turn.id not in job.batch), workspace.settings.batch_characters)
    if not struck:
        job.strikes = 0
    # If the model answers the others, it is not out of order, and the fault lies with this batch.
    goes_last = job.tries > QUICK_TRIES and not job.strikes
    has_answered = False
    for batch in filter(None, (*others, struck) if goes_last else (struck, *others)):
        try:
            run = extract(batch)
        except Exception as error:
            run = record_failure(workspace, "extract", error)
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
    job.batch = [turn.id for turn in batch] if job.strikes or went_unanswered(run) else []


def record_failure(workspace: Workspace, helper: str, error: Exception) -> Run:
    known = as_known(error)
    return workspace.memory.settle(Run(helper, cause=known.key), "failed", str(known))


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
