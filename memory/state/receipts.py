"""A cursor whose items count as handled only while the run that handled them is in force."""

import hashlib
from collections.abc import Iterable

from ..draft import Draft
from .ledger import Ledger

RESTORED = "restored"
"""Its items are the runs whose entries were put back."""


def give_receipts(draft: Draft, cursor: str, items: Iterable[str]) -> None:
    draft.cursor, draft.handles = cursor, [f"{draft.run.id} {item}" for item in items]


def receipts(ledger: Ledger, cursor: str) -> set[str]:
    """Without those of a run that waits, was rejected or was undone."""
    pairs = [handled.split(" ", 1) for handled in ledger.handled(cursor)]
    runs = map(ledger.record, {name for name, _ in pairs})
    in_force = {run.id for run in runs if run.status in ("committed", "unchanged") and not run.undone_by}
    return {item for name, item in pairs if name in in_force}


class Arrivals:
    """What imports have brought, known by its digest, since a dream may reword it and the person may forget it."""

    def __init__(self, draft: Draft, ledger: Ledger, kind: str) -> None:
        """A folder that was wiped begins afresh."""
        self._draft = draft
        give_receipts(draft, f"import {kind}", ())
        self._earlier = receipts(ledger, draft.cursor) if draft.files else set()

    def came_before(self, *words: str) -> bool:
        return _digest(words) in self._earlier

    def add(self, *words: str) -> None:
        if not self.came_before(*words):
            self._draft.handles.append(f"{self._draft.run.id} {_digest(words)}")


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(words).encode(errors="replace")).hexdigest()[:32]
