"""One round of an end user's work: the turns that wait, batch by batch, and then a dream if one is due."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from ...agents.dream import dream
from ...agents.extraction.extract import CURSOR, Plan, extract_turns
from ...agents.models.choice import Request, choose
from ...agents.switches import writing_off
from ...agents.workspace import Workspace
from ...memory.run import Run
from ...memory.search.find import refresh
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..batches import work_off
from ..dreams import dream_due
from ..failures import record_failure, went_unanswered
from ..job import DELAYS, Job
from .briefs import safe_index
from .inbox import Inbox

COUNTING_SECONDS = 600
"""No conversation says that it is over, so turns wait this long at most for `extract.every_turns` to be reached."""
RETURN_SECONDS = 60
"""After a failure, a user who goes on talking waits so long at most for the next try."""


@dataclass(frozen=True)
class Left:
    """What a round leaves to do."""

    seconds: float | None = None
    """Until the next round, or None if that takes another turn."""
    turns: int = 0
    cause: str = ""
    """The catalogue's key of what stopped it."""
    set_aside: int = 0
    """Turns, in this round."""


def work(
    workspace: Workspace, extraction: Callable[[], Request], dreaming: Callable[[], Request], insist: bool
) -> Left:
    """A request that cannot be made is a failed run."""
    inbox = Inbox()
    aside = set(inbox.files("aside"))
    left = _extract_waiting(workspace, inbox, extraction, insist)
    if not left.turns:
        left = _dream_if_due(workspace, dreaming)
    refresh(workspace.memory)  # so that the next reply finds both ready
    safe_index(workspace.memory.folder, workspace.memory.state)
    return replace(left, set_aside=len(set(inbox.files("aside")) - aside))


def extract(workspace: Workspace, turns: list[Turn], request: Request) -> Run:
    """One run, of those that were not handled before. If it has a `cause`, they are still unhandled."""
    memory, settings = workspace.memory, workspace.settings
    handled = memory.ledger.handled(CURSOR)
    new = list({turn.id: turn for turn in turns if turn.id not in handled}.values())
    if reason := writing_off(settings, "extract.enabled"):
        return memory.settle(Run("extract"), "skipped", reason)
    if not new:
        return memory.settle(Run("extract"), "skipped", say("helper.nothing_new"))
    choice = choose(request, settings, settings.extract_model)
    return extract_turns(workspace, Plan(choice, request.dry_run), new)


def retry(workspace: Workspace, request: Request) -> list[Run]:
    """The turns that were set aside, one by one, so that the one at fault holds up no other."""
    inbox, runs = Inbox(), []
    for turn in inbox.turns("aside"):
        runs.append(extract(workspace, [turn], request))
        if not runs[-1].cause:
            inbox.remove([turn], "aside")
    return runs


def _extract_waiting(workspace: Workspace, inbox: Inbox, request: Callable[[], Request], insist: bool) -> Left:
    job, files = inbox.job(), inbox.files()
    if not files:
        return Left()
    ready = job.embargo if insist else _ready_at(job, files, workspace.settings.every_turns)
    if ready > time.time():
        return Left(ready - time.time(), len(files), job.reason)

    def finish(batch: list[Turn], run: Run) -> None:
        if run.status == "failed":
            inbox.set_aside(batch)
        else:
            inbox.remove(batch)
        inbox.keep(job)

    job.tried = time.time()
    stopped = work_off(workspace, job, list(inbox.turns()), lambda batch: extract(workspace, batch, request()), finish)
    waiting = len(inbox.files())
    if not stopped:
        return Left(0 if waiting else None, waiting)
    if stopped.cause == "model.capped":
        return Left(_until_tomorrow(), waiting, stopped.cause)
    if went_unanswered(stopped) and job.tries > len(DELAYS):
        # Each such try may be paid for, so for a user who never returns the wait doubles.
        quiet = time.time() - max((file.stat().st_mtime for file in inbox.files()), default=time.time())
        job.due = max(job.due, time.time() + quiet)
    job.reason = stopped.cause  # it goes to logs and to Temporal, which get no text
    inbox.keep(job)
    return Left(max(job.due, job.embargo) - time.time(), waiting, stopped.cause)


def _ready_at(job: Job, files: list[Path], every_turns: int) -> float:
    has_returned = files[-1].stat().st_mtime > job.tried
    ready = min(job.due, job.tried + RETURN_SECONDS) if has_returned else job.due
    if len(files) < every_turns:
        ready = max(ready, files[0].stat().st_mtime + COUNTING_SECONDS)
    return max(ready, job.embargo)


def _dream_if_due(workspace: Workspace, request: Callable[[], Request]) -> Left:
    failed = workspace.memory.ledger.last("dream", "failed")
    due = dream_due(workspace, failed.started if failed else 0)
    if due is None:
        return Left()
    if due > time.time():
        return Left(due - time.time())
    try:
        run = dream(workspace, request())
    except Exception as error:
        run = record_failure(workspace.memory, "dream", error)
    if run.status == "skipped":
        return Left(_until_tomorrow() if run.cause else DELAYS[-1], cause=run.cause)
    return Left()


def _until_tomorrow() -> float:
    return datetime.combine(date.today() + timedelta(1), datetime.min.time()).timestamp() - time.time()
