"""One round of an end user's work: the turns that wait, batch by batch, and then a dream if one is due."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import chain

from ...agents.dream import dream
from ...agents.extraction.extract import CURSOR, extract_turns
from ...agents.models.choice import Request, choose, writing_off
from ...agents.workspace import Workspace
from ...memory.run import Run
from ...memory.search.find import refresh
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..batches import batches, extract_batch
from ..job import DELAYS, STRIKES, hit_a_limit
from ..reports.news import as_known
from .briefs import safe_index
from .inbox import Inbox

COUNTING_SECONDS = 600
"""No conversation says that it is over, so turns wait this long at most for `extract.every_turns` to be reached."""
_OF_THE_BATCH = ("jobs.crashed", "model.refused")
"""Nobody is watching, so a turn that may be the cause of these must not hold up the user's later ones for ever."""


@dataclass(frozen=True)
class Left:
    """What a round leaves to do."""

    seconds: float | None = None
    """Until the next round, or None if that takes another turn."""
    turns: int = 0
    cause: str = ""
    """The catalogue's key of what stopped it."""


def work(
    workspace: Workspace, extraction: Callable[[], Request], dreaming: Callable[[], Request], insist: bool
) -> Left:
    """A request that cannot be made is a failed run."""
    inbox = Inbox()
    left = _extract_waiting(workspace, inbox, extraction, insist)
    if not left.turns and (due := _dream_due(workspace)) is not None:
        if due > time.time():
            left = Left(due - time.time())
        elif (run := _dream(workspace, dreaming)).status == "skipped":
            left = Left(_until_tomorrow() if run.cause else DELAYS[-1], 0, run.cause)
    refresh(workspace.memory)  # so that the next reply finds both ready
    safe_index(workspace.memory.folder, workspace.memory.state)
    return left


def extract(workspace: Workspace, turns: list[Turn], request: Request) -> Run:
    """One run, of those that were not handled before. If it has a `cause`, they are still unhandled."""
    memory, settings = workspace.memory, workspace.settings
    handled = memory.ledger.handled(CURSOR)
    new = list({turn.id: turn for turn in turns if turn.id not in handled}.values())
    if reason := writing_off(settings, "extract.enabled") or ("" if new else say("helper.nothing_new")):
        return memory.settle(Run("extract"), "skipped", reason)
    choice = choose(request, settings, settings.extract_model)
    if request.dry_run:
        return extract_turns(workspace, Run("extract", model=choice.model), choice, new, dry_run=True)
    return extract_batch(workspace, choice, new)


def retry(workspace: Workspace, request: Request) -> list[Run]:
    """The turns that were set aside, one by one, so that the one at fault holds up no other."""
    inbox, runs = Inbox(), []
    for turn in inbox.turns("aside"):
        runs.append(extract(workspace, [turn], request))
        if not runs[-1].cause:
            inbox.remove([turn], "aside")
    return runs


def _extract_waiting(workspace: Workspace, inbox: Inbox, request: Callable[[], Request], insist: bool) -> Left:
    job, files, settings = inbox.job(), inbox.files(), workspace.settings
    ready = job.embargo if insist else max(job.due, job.embargo)
    if files and len(files) < settings.every_turns and not insist:
        ready = max(ready, files[0].stat().st_mtime + COUNTING_SECONDS)
    if files and ready > time.time():
        return Left(ready - time.time(), len(files), job.reason)
    struck = [turn for turn in inbox.turns() if turn.id in job.batch] if job.batch else []
    others = batches((turn for turn in inbox.turns() if turn not in struck), settings.batch_characters)
    for batch in filter(None, chain([struck], others)):
        try:
            run = extract(workspace, batch, request())
        except Exception as error:
            run = _failed(workspace, "extract", error)
        if run.cause == "model.capped":
            return Left(_until_tomorrow(), len(inbox.files()), run.cause)
        if run.status == "failed":
            job.fail(run)
            job.strikes += run.cause in _OF_THE_BATCH and not hit_a_limit(run)
            job.reason, job.batch = run.cause, [turn.id for turn in batch] if job.strikes else []
            if job.strikes < STRIKES:
                inbox.keep(job)
                return Left(max(job.due, job.embargo) - time.time(), len(inbox.files()), run.cause)
        inbox.set_aside(batch) if run.status == "failed" else inbox.remove(batch)
        job.tries, job.strikes = 0, 0
        inbox.keep(job)
    waiting = len(inbox.files())
    return Left(0 if waiting else None, waiting)


def _dream_due(workspace: Workspace) -> float | None:
    """From when on. The hours count from the last dream, or else from the first conversation."""
    ledger, settings = workspace.memory.ledger, workspace.settings
    last = ledger.last("dream", "committed", "unchanged", "held", "rejected", "failed")
    conversations = ledger.conversations_since(last.started if last else 0)
    if writing_off(settings, "dream.enabled") or len(conversations) < settings.dream_conversations:
        return None
    return (last.started if last else conversations[0]) + settings.dream_hours * 3600


def _dream(workspace: Workspace, request: Callable[[], Request]) -> Run:
    try:
        return dream(workspace, request())
    except Exception as error:
        return _failed(workspace, "dream", error)


def _failed(workspace: Workspace, helper: str, error: Exception) -> Run:
    known = as_known(error)
    return workspace.memory.settle(Run(helper, cause=known.key), "failed", str(known))


def _until_tomorrow() -> float:
    return datetime.combine(date.today() + timedelta(1), datetime.min.time()).timestamp() - time.time()
