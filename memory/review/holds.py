"""The review of a helper's whole draft: does it land, or wait for the person? It compares text and uses no model."""

import time
from itertools import islice

from ...policies.secrets.filter import redact
from ...settings.messages import say
from ..draft import Draft
from ..format.statements import shorten
from ..state.ledger import Ledger
from ..state.receipts import RESTORED, receipts
from .backdating import find_backdated
from .losses import Losses, find_losses
from .sources import find_unsourced

WINDOW = 7 * 24 * 3600


def drop_limit(losses: Losses) -> int:
    """A tenth of the statements, from 3 to 20."""
    return max(3, losses.total(most=200) // 10)


def review(draft: Draft, ledger: Ledger, hold_all: bool) -> list[str]:
    """Note on the run what it drops and moves, and return a sentence for each reason to hold it."""
    run = draft.run
    losses = find_losses(draft.base.files, draft.files, [c for c in run.changes if not draft.passing(c.path)])
    run.dropped, run.moved = losses.redacted(), losses.moved
    if run.by_person:
        return []
    reasons = {}
    if "suggestion" in run.holds:
        reasons["suggestion"] = say("review.suggestion")
    if run.dropped and (earlier := dropped_lately(ledger)) + len(run.dropped) > (limit := drop_limit(losses)):
        reasons["drops"] = say("review.drops", count=len(run.dropped), earlier=earlier, limit=limit)
    if (
        unsourced := find_unsourced(draft.base.files, draft.files, draft.evidence)
        if draft.evidence
        else draft.unsourced
    ):
        reasons["unsourced"] = say("review.unsourced", count=len(unsourced), text=shorten(redact(unsourced[0]), 160))
    if losses.dropped and not draft.is_correction:  # a correction is newer than any file
        for pair in islice(find_backdated(draft.base, draft.files, set(losses.dropped)), 1):
            newer, older = (shorten(redact(statement), 160) for statement in pair)
            reasons["backdated"] = say("faults.backdated", newer=newer, older=older)
    if hold_all:
        reasons["all"] = say("review.all")
    run.holds = list(reasons)
    return list(reasons.values())


def dropped_lately(ledger: Ledger) -> int:
    """Statements that helpers dropped in seven days, since the person last approved a run that was held for that."""
    count, restored = 0, receipts(ledger, RESTORED)
    for run in ledger.records("committed", since=time.time() - WINDOW):
        if "drops" in run.holds:
            count = 0
        elif not run.by_person and not run.undone_by and run.id not in restored:
            count += len(run.dropped)
    return count
