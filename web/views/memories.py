"""The list of memories, one of them, and its editor."""

from ...agents.person import by_hand, editing
from ...jobs.reports.faults import untidy
from ...memory import history
from ...memory.browse import card_of, linked, ranked
from ...memory.folder import Snapshot
from ...memory.format.topic import TYPES
from ...memory.masks import masked, version_of
from ...memory.timeline import entry_of
from ...settings.errors import InputError
from ...settings.messages import say
from ..markdown import to_html
from ..visit import Page, Visit

CARDS, VERSIONS = 30, 10


def memories(visit: Visit) -> Page:
    scopes = {key: s for key, s in visit.chosen.items() if visit["scope"] or s.location.origin != "conversation"}
    folders = {key: scope.memory.snapshot() for key, scope in scopes.items()}
    found = [
        (-score, key, path)
        for key, folder in folders.items()
        for score, path in ranked(scopes[key].memory, folder, visit["q"], visit["type"])
    ]
    paging = visit.paging(CARDS, len(found))
    cards = [(key, card_of(folders[key], path)) for _, key, path in sorted(found)[paging.part]]
    problems = [problem for folder in folders.values() for problem in folder.problems.values()]
    if not (visit["q"] or visit["type"] or paging.number > 1):  # a search should not wait for this
        problems += [note for key, folder in folders.items() for note in untidy(scopes[key].memory, folder)]
    return Page("memories", {"cards": cards, "paging": paging, "types": TYPES, "problems": problems})


def memory(visit: Visit) -> Page:
    ledger, (folder, path) = visit.scope.memory.ledger, _file(visit, as_a_link=True)
    card, changers = card_of(folder, path), ledger.changers_of(path)
    paging = visit.paging(VERSIONS, len(changers))
    values = {
        "html": to_html(card.body, path, lambda other: visit.link("memory", scope=visit["scope"], path=other)),
        "quotes": [(ledger.record(one["run"]), one["quote"]) for one in history.why(visit.scope.memory, path)],
        "versions": [entry_of(ledger, at, name, only=path) for at, name in changers[paging.part]],
    }
    return Page("memory", {"card": card, "paging": paging, **values})


def editor(visit: Visit) -> Page:
    """After a save that was refused, it holds what was typed, beside the file if that is no longer the same."""
    if "text" not in visit.form:
        folder, path = _file(visit)
        text = folder.files[path]
        return Page("edit", {"path": path, "text": masked(text), "version": version_of(text), "conflict": False})
    now = visit.scope.memory.snapshot().files.get(visit["path"])
    values = {"path": visit["path"], "text": visit["text"], "version": version_of(now), "theirs": masked(now or "")}
    return Page("edit", {**values, "conflict": version_of(now) != visit["version"]}, 409)


def save(visit: Visit) -> str:
    run = editing.edit(visit.scope.memory, visit["path"], visit["text"], visit["version"])
    visit.require(run, say("page.saved"))
    return visit.link("memory", scope=visit["scope"], path=visit["path"])


def remember(visit: Visit) -> str:
    run = by_hand.remember(visit.scope.memory, visit["text"])
    visit.require(run, say("page.saved"))
    return visit.link("memories", scope=visit.query.get("scope"))


def pin(visit: Visit) -> None:
    run = editing.pin(visit.scope.memory, _file(visit)[1], is_on := bool(visit["on"]))
    visit.tell_of(run, say("page.was_pinned" if is_on else "page.was_unpinned"))


def forget(visit: Visit) -> str:
    path = _file(visit)[1]
    visit.tell_of(by_hand.forget(visit.scope.memory, path), say("page.forgotten", path=path))
    return visit.link("memories")


def _file(visit: Visit, as_a_link: bool = False) -> tuple[Snapshot, str]:
    folder, wanted = visit.scope.memory.snapshot(), visit["path"]
    if wanted in folder.problems:
        raise InputError("write.unreadable", problem=folder.problems[wanted])
    path = linked(folder, wanted) if as_a_link else wanted
    if path is None or path not in folder.files:
        raise InputError("page.no_memory", path=wanted)
    return folder, path
