"""Review, Activity and one run, with what can be done to runs."""

import time

from ...agents.imports import whole
from ...jobs.dreaming import Dreaming
from ...jobs.reports.overview import daily_spend, entries, moments
from ...memory import history
from ...memory.browse import linked
from ...memory.state.ledger import SELECTIONS
from ...settings.messages import say
from ..visit import Page, Visit

HELD, RUNS, CHANGES, DAYS = 10, 25, 20, 30


def review(visit: Visit) -> Page:
    waiting = moments(visit.chosen, "held")[::-1]
    paging = visit.paging(HELD, len(waiting))
    held = [(key, visit.scopes[key].memory.ledger.get(name)) for _, key, name in waiting[paging.part]]
    return Page("review", {"held": held, "paging": paging, "most": CHANGES})


def activity(visit: Visit) -> Page:
    selection = visit["show"] if visit["show"] in SELECTIONS else "all"
    found = moments(visit.chosen, selection)
    paging = visit.paging(RUNS, len(found))
    values = {"entries": entries(visit.scopes, found[paging.part]), "paging": paging, "days": daily_spend(DAYS)}
    return Page("activity", {"selections": list(SELECTIONS), "selection": selection, **values, **dreams(visit).values})


def run(visit: Visit) -> Page:
    found = whole.get(visit.scope.memory, visit.query.get("run", ""))
    return Page("run", {"run": found, "paging": visit.paging(CHANGES, len(found.changes))})


def dreams(visit: Visit) -> Page:
    """The part of Activity that the browser asks for again and again while a dream runs."""
    started = (visit.site.dreams.get(scope.memory.folder) for scope in visit.scopes.values())
    return Page("dreams", {"dreams": [one for one in started if one and not one.outcome], "now": time.time()})


def approve(visit: Visit) -> None:
    approved, conflict = history.approve(visit.scope.memory, visit["run"])
    if conflict:
        visit.tell(conflict, "bad")
    else:
        visit.tell_of(approved, say("page.approved"))


def reject(visit: Visit) -> None:
    history.reject(visit.scope.memory, visit["run"])
    visit.tell(say("page.rejected"), "plain")


def undo(visit: Visit) -> str:
    visit.tell_of(whole.undo(visit.scope.memory, visit["run"]), say("page.undone"))
    is_gone = visit.view == "memory" and not linked(visit.scope.memory.snapshot(), visit["path"])
    return visit.link("memories") if is_gone else visit.here()


def dream(visit: Visit) -> str:
    running = visit.site.dreams.get(folder := visit.scope.memory.folder)
    if not running or running.outcome:
        visit.site.dreams[folder] = Dreaming(visit.scope)
    return visit.link("activity", scope=visit.query.get("scope"))
