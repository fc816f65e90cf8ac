"""The daily log and the scratchpad; a conversation's Chat and Work."""

from contextlib import suppress
from datetime import date
from typing import Any

from ...agents.contexts.conversations import conversations, read_contexts
from ...agents.contexts.editor import Editor
from ...agents.journal.keeper import Keeper
from ...hosts.events.contexts import latest_conversation
from ...jobs.reports.overview import MAIN, key_of
from ...memory.cards.card import CONTEXTS, SECTIONS, SINGLE
from ...memory.cards.operations import Operation, Verb
from ...memory.journal.entries import entries_of
from ...memory.journal.log import day_named, days_in, log_of, log_path
from ...memory.journal.scratchpad import items_of, scratchpad_of
from ...memory.locations.scopes import conversation_folder
from ...memory.run import Run
from ...policies.secrets.filter import redact
from ...settings.errors import InputError
from ...settings.messages import say
from ..markdown import to_html
from ..visit import Page, Visit


def journal(visit: Visit) -> Page:
    settings = visit.workspace.settings
    return Page("journal", {"log": settings.journal and _log(visit), "talk": settings.contexts and _talk(visit)})


def _log(visit: Visit) -> dict[str, Any]:
    folder, day = visit.workspace.memory.snapshot(), day_named(visit["day"] or None)
    days, path = [*days_in(folder), date.today()], log_path(day)
    entries = [
        (entry.time[11:16], to_html(entry.text, path, lambda other: visit.link("memory", path=other)))
        for entry in entries_of(redact(log_of(folder, day)))
    ]
    return {
        "day": day,
        "earlier": max((other for other in days if other < day), default=None),
        "later": min((other for other in days if other > day), default=None),
        "entries": entries,
        "todo": items_of(redact(scratchpad_of(folder))),
    }


def _talk(visit: Visit) -> dict[str, Any]:
    known, name = conversations(visit.workspace.settings), visit["conversation"].strip()
    with suppress(InputError):  # this project has none, and another project's is opened only by choice
        name = name or latest_conversation(visit.workspace.project)
    contexts = read_contexts(visit.workspace.settings, name)
    facts = {"name": name, "key": key_of(conversation_folder(name)), "known": known, "contexts": contexts}
    return facts | {"shown": contexts.to_json(*CONTEXTS), "sections": SECTIONS, "single": SINGLE}


def log(visit: Visit) -> str:
    visit.require(Keeper(visit.workspace).log(visit["entry"]), say("page.saved"), MAIN)
    return visit.here(day=None)


def scratch(visit: Visit) -> None:
    run = Keeper(visit.workspace).scratch("clear" if visit["clear"] else "add", visit["item"])
    visit.require(run, say("page.saved"), MAIN)


def tick(visit: Visit) -> None:
    """The item is known by its line and by its words up to the first secret."""
    line, words = visit.number("line"), visit["words"].partition("[REDACTED:")[0]
    visit.tell_of(Keeper(visit.workspace).tick(line, words, bool(visit["on"])), say("page.saved"), MAIN)


def switch(visit: Visit) -> None:
    run = _editor(visit).switch(_among(visit["context"], CONTEXTS), visit["note"])
    _tell(visit, run, say("page.switched", context=say(f"page.context_{visit['context']}")))


def card(visit: Visit) -> None:
    """Removes the card that is named, or else adds one."""
    section, text = _among(visit["section"], SECTIONS), visit["text"]
    verb: Verb = "remove" if visit["card"] else "add"
    operation = Operation.of(verb, section, visit["card"], visit["title"], text=text, information=text)
    _tell(visit, _editor(visit).change(operation, _among(visit["context"], CONTEXTS)), say("page.saved"))


def resolve(visit: Visit) -> None:
    _tell(visit, _editor(visit).resolve(visit["pending"], applies=bool(visit["on"])), say("page.saved"))


def inherit(visit: Visit) -> None:
    _tell(visit, _editor(visit).inherit(visit["source"]), say("page.inherited"))


def _editor(visit: Visit) -> Editor:
    if not visit["conversation"].strip():
        raise InputError("contexts.no_conversation")
    return Editor(visit.workspace.settings, visit["conversation"], root=visit.workspace.project.root)


def _among(name: str, names: tuple[str, ...]) -> str:
    if name not in names:
        raise InputError("page.no_view")
    return name


def _tell(visit: Visit, run: Run, done: str) -> None:
    key = key_of(conversation_folder(visit["conversation"]))
    if visit["text"] or visit["note"]:
        visit.require(run, done, key)
    else:
        visit.tell_of(run, done, key)
