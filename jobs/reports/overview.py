"""What was learned, what waits and what it cost, in all of a project's memories. No folder is read for it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from hashlib import sha256
from pathlib import Path

from ...agents.models.spend import Spend, Spent
from ...agents.scopes import conversation_location, other_scopes
from ...agents.switches import paused, writing_off
from ...agents.workspace import Workspace, workspace_at
from ...memory.cards.contexts import is_passing
from ...memory.history import expire_suggestions
from ...memory.locations.scopes import conversation_folders
from ...memory.review.holds import WINDOW
from ...memory.timeline import Entry, entry_of
from ...policies.writes import kind_of
from ...settings import places
from ..queue import Queue
from ..waiting import why_undone

MAIN = "main"
MANY = 100
"""Counting stops here."""
DAY = 24 * 3600

Scopes = Mapping[str, Workspace]
Moment = tuple[float, str, str]
"""When a run got its status, the key of its scope, and its id."""


@dataclass(frozen=True)
class Overview:
    learned_today: int
    learned_this_week: int
    learned: list[tuple[str, Entry]]
    """Each after the key of its scope."""
    held: list[tuple[str, Entry]]
    failed: int
    notes: list[str]


def key_of(folder: Path) -> str:
    """It fits into a link."""
    return sha256(bytes(places.real(folder))).hexdigest()[:8]


@contextmanager
def all_scopes(workspace: Workspace, wanted: str = "") -> Iterator[dict[str, Workspace]]:
    """This memory and the others that go with its project. An older conversation's is there if its key is `wanted`."""
    folders = conversation_folders() if wanted else []
    older = [conversation_location(folder) for folder in folders if key_of(folder) == wanted]
    with ExitStack() as stack:
        found = {MAIN: workspace}
        for location in (*other_scopes(workspace.project).values(), *older):
            if all(places.real(location.directory) != other.memory.folder for other in found.values()):
                key = location.origin if location.origin in ("personal", "vault") else key_of(location.directory)
                found[key] = stack.enter_context(workspace_at(workspace.project, location))
        for scope in found.values():
            expire_suggestions(scope.memory, workspace.settings.suggestion_days)
        yield found


def moments(scopes: Scopes, selection: str, limit: int = -1, since: float = 0) -> list[Moment]:
    """Newest first."""
    ledgers = {key: scope.memory.ledger for key, scope in scopes.items()}
    found = [(at, key, name) for key, ledger in ledgers.items() for at, name in ledger.moments(selection, limit, since)]
    return sorted(found, reverse=True)[: limit if limit >= 0 else None]


def entries(scopes: Scopes, chosen: list[Moment], most: int = 3) -> list[tuple[str, Entry]]:
    return [(key, entry_of(scopes[key].memory.ledger, at, name, most=most)) for at, key, name in chosen]


def overview_of(scopes: Scopes, most: int) -> Overview:
    now, workspace = time.time(), scopes[MAIN]
    changes = [(*row, key) for key, scope in scopes.items() for row in scope.memory.ledger.latest_changes(4 * MANY)]
    newest: dict[tuple[str, str], tuple[float, str]] = {}
    for at, name, path, key in sorted(changes, key=lambda change: -change[0]):
        is_a_switch = scopes[key].location.origin == "conversation" and is_passing(path)
        if len(newest) < MANY and kind_of(path) == "memory" and not is_a_switch:
            newest.setdefault((key, path), (at, name))
    learned = [
        (key, entry_of(scopes[key].memory.ledger, at, name, only=path))
        for (key, path), (at, name) in list(newest.items())[:most]
    ]
    with Queue() as queue:
        stuck = [
            why_undone(job) for job in queue.open(str(workspace.project.root)) if job.state in ("capped", "failed")
        ]
    notes = [writing_off(workspace.settings), paused(workspace.project.root), *workspace.notes, *stuck]
    return Overview(
        learned_today=sum(at > now - DAY for at, _ in newest.values()),
        learned_this_week=sum(at > now - WINDOW for at, _ in newest.values()),
        learned=learned,
        held=entries(scopes, moments(scopes, "held", 3), most=1),
        failed=len(moments(scopes, "failed", MANY, now - WINDOW)),
        notes=list(dict.fromkeys(filter(None, notes))),
    )


def daily_spend(count: int) -> dict[date, Spent]:
    """Each of the last days, today last. The cap is for all projects together, and so is this."""
    with Spend() as spend:
        spent = spend.days(count)
    days = [date.today() - timedelta(back) for back in reversed(range(count))]
    return {day: spent.get(day.isoformat(), Spent()) for day in days}
