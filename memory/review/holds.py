"""The review of a helper's whole draft: does it land, or wait for the person? It compares text and uses no model."""

import time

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
    renamed = run.moved if run.by_person else []  # only the person's edit knows that a wholly new text is an heir
    run.dropped, run.moved = losses.redacted(), renamed or losses.moved
    if run.by_person:
        return []
    reasons = {
        "suggestion": say("review.suggestion") if "suggestion" in run.holds else "",
        "drops": _too_many_drops(losses, ledger),
        "unsourced": _unsourced(draft),
        "backdated": _backdated(draft, losses),
        "all": say("review.all") if hold_all else "",
    }
    run.holds = [hold for hold, reason in reasons.items() if reason]
    return [reasons[hold] for hold in run.holds]


def _too_many_drops(losses: Losses, ledger: Ledger) -> str:
    if not losses.dropped:
        return ""
    count, earlier, limit = len(losses.dropped), dropped_lately(ledger), drop_limit(losses)
    return say("review.drops", count=count, earlier=earlier, limit=limit) if earlier + count > limit else ""


def _unsourced(draft: Draft) -> str:
    texts = find_unsourced(draft.base.files, draft.files, draft.evidence) if draft.evidence else draft.unsourced
    return say("review.unsourced", count=len(texts), text=_quoted(texts[0])) if texts else ""


def _backdated(draft: Draft, losses: Losses) -> str:
    if draft.is_correction or not losses.dropped:  # a correction is newer than any file
        return ""
    for newer, older in find_backdated(draft.base, draft.files, set(losses.dropped)):
        return say("faults.backdated", newer=_quoted(newer), older=_quoted(older))
    return ""


def _quoted(statement: str) -> str:
    return shorten(redact(statement), 160)


def dropped_lately(ledger: Ledger) -> int:
    """Statements that helpers dropped in seven days, since the person last approved a run that was held for that."""
    count, restored = 0, receipts(ledger, RESTORED)
    for run in ledger.records("committed", since=time.time() - WINDOW):
        if "drops" in run.holds:
            count = 0
        elif not run.by_person and not run.undone_by and run.id not in restored:
            count += len(run.dropped)
    return count
