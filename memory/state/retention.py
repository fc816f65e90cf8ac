"""Letting old runs expire, with their copies. What later work rests on stays: which turns were handled, the quotes
behind today's memories, what the person turned down, and whatever still waits for them.
"""

import json
import time
from collections.abc import Collection

from ...policies.writes import kind_of
from ...settings.messages import say
from ..run import Run
from .ledger import Ledger

EXPIRED = "files.expired"
"""The cause of a run that is kept only for its quotes or its receipts."""
RECOVERABLE = "recoverable"
"""The cursor of the runs whose journal entries can be put back."""
RESHAPED = "reshaped"
"""The cursor of the memories that an expired run changed, or had a model write."""
MOST_REFUSALS = 500

_RECEIPT = "[0-9a-f]" * 8 + " *"


def expire(ledger: Ledger, files: Collection[str], before: float) -> None:
    """Call it under the memory's lock. `files` are the paths in the folder now."""
    database = ledger._database
    old = _due(ledger, before)
    if not old:
        return
    recent = "SELECT path FROM changes WHERE run NOT IN (SELECT value FROM json_each(?))"
    alive = {*files, *(path for (path,) in database.execute(recent, (json.dumps(old),)))}
    receipts = {item[:8] for (item,) in database.execute("SELECT item FROM handled WHERE item GLOB ?", (_RECEIPT,))}
    quotes, reshaped = _outcome(ledger, old)
    cited: dict[str, list[list[str]]] = {}
    for path in sorted(quotes.keys() & alive):
        for name, quote in quotes[path]:
            cited.setdefault(name, []).append([path, quote])
    with ledger.transaction():
        ledger.mark_handled(RESHAPED, reshaped & alive)
        for name in old:
            if name in cited or name in receipts:
                _keep_remains(ledger, ledger.record(name), cited.get(name, []))
            else:
                database.execute("DELETE FROM changes WHERE run = ?", (name,))
                database.execute("DELETE FROM runs WHERE id = ?", (name,))
            database.execute("DELETE FROM handled WHERE cursor = ? AND item = ?", (RECOVERABLE, name))
    free, pages = (database.execute(f"PRAGMA {count}").fetchone()[0] for count in ("freelist_count", "page_count"))
    if free * 4 > pages:  # less is soon used again
        ledger.compact()


def narrow(ledger: Ledger, cursor: str, wanted: Collection[str]) -> None:
    """Keep those of a cursor's items whose first word is wanted."""
    stale = [(cursor, item) for item in ledger.handled(cursor) if item.partition(" ")[0] not in wanted]
    with ledger.transaction():
        ledger._database.executemany("DELETE FROM handled WHERE cursor = ? AND item = ?", stale)


def _due(ledger: Ledger, before: float) -> list[str]:
    """Oldest first. The drop budget's week is never touched, whatever the clock or the setting says."""
    rows = ledger._database.execute(
        "SELECT id, settled < ? AND phase = 'done' AND status != 'held', json_extract(record, '$.undoes'),"
        " NOT json_extract(record, '$.by_person')"
        " AND (json_extract(record, '$.refused') OR json_extract(record, '$.undone_by') != '')"
        " FROM runs ORDER BY settled, seq",
        (min(before, time.time() - 7 * 24 * 3600),),
    ).fetchall()
    staying = {name for name, *_ in [row for row in rows if row[3]][-MOST_REFUSALS:]}
    for name, is_old, undoes, _ in reversed(rows):  # undoing an undo brings its target back into force
        if not is_old or name in staying:
            staying.update((name, undoes))
    return [name for name, *_ in rows if name not in staying]


def _outcome(ledger: Ledger, names: list[str]) -> tuple[dict[str, list[tuple[str, str]]], set[str]]:
    """For each path, as these runs left it, the runs and quotes behind it. Also the paths that were reshaped."""
    quotes: dict[str, list[tuple[str, str]]] = {}
    reshaped = set()
    for run in map(ledger.record, names):
        if run.status == "committed":
            operations = ledger.operations(run.id)
            reshaped |= {p for p, op in operations.items() if kind_of(p) == "memory" and (op == "update" or run.model)}
            follow_quotes(quotes, run, operations)
    return quotes, reshaped


def follow_quotes(quotes: dict[str, list[tuple[str, str]]], run: Run, operations: dict[str, str]) -> None:
    """Bring each path's runs and quotes past one more committed run. They follow statements that it moved."""
    if run.undone_by or run.undoes or (run.by_person and run.helper == "bring"):  # its files keep their past
        return
    earlier = {source: list(quotes.get(source, [])) for source, _ in run.moved}
    for changed, operation in operations.items():
        if operation != "update":
            quotes.pop(changed, None)
    for source, target in run.moved:
        quotes[target] = quotes.get(target, []) + [q for q in earlier[source] if q not in quotes.get(target, [])]
    for cited, quote in run.quotes:
        quotes.setdefault(cited, []).append((run.id, quote))


def _keep_remains(ledger: Ledger, run: Run, quotes: list[list[str]]) -> None:
    """Its quotes now name the files that their statements have ended up in."""
    if run.cause != EXPIRED or run.quotes != quotes:
        kept = ("id", "status", "started", "model", "usage", "cost", "by_person", "undone_by")
        remains = Run(run.helper, cause=EXPIRED, reason=say(EXPIRED), **{name: getattr(run, name) for name in kept})
        remains.quotes = quotes
        ledger.save(remains, settle=False)
