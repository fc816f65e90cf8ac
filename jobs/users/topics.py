"""An end user's memories as an application shows them, and the person's own changes to one."""

import re
import time
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from ...agents.extraction.lateness import note_said
from ...agents.person import by_hand
from ...memory.browse import card_of
from ...memory.draft import Draft
from ...memory.external import forgetting
from ...memory.forgetting.matching import containing
from ...memory.forgetting.purge import purge, telling
from ...memory.format.naming import free_name, name_for
from ...memory.format.statements import summary
from ...memory.format.topic import compose, parse, set_field, with_head
from ...memory.run import Run
from ...memory.store import Memory
from ...memory.tidying.redirect import redirected
from ...policies.secrets.filter import redact
from ...policies.writes import kind_of
from ...settings.errors import InputError
from ...settings.messages import say
from .inbox import Inbox


def listed(memory: Memory) -> list[dict[str, Any]]:
    folder = memory.snapshot()
    cards = [card_of(folder, path) for path in sorted(folder.files) if kind_of(path) == "memory"]
    return [
        {
            "path": redact(card.path),
            "description": card.description,
            "body": card.body.strip(),
            "modified": datetime.fromtimestamp(card.modified, UTC).isoformat(),
        }
        for card in sorted(cards, key=lambda card: -card.modified)
    ]


def remember(memory: Memory, text: str) -> Run:
    with memory.locked():
        return _said_now(memory, by_hand.remember(memory, text))


def edit(memory: Memory, path: str, body: str) -> Run:
    """The agent is given a topic's name and description with each prompt, so neither may go on saying the old thing."""
    body = body.strip()

    def fill(draft: Draft) -> None:
        old = parse(draft.read(path))
        if old.body.strip() == body:
            return
        text = compose(PurePosixPath(path).stem, summary(body), "project", body)
        if old.head is not None:
            text = set_field(with_head(text, list(old.head)), "description", summary(body))
        if _is_named_after(path, old.body) and name_for(old.body) != name_for(body):
            draft.cite(_rename(draft, path, free_name(draft, body), text), body)
        else:
            draft.cite(draft.write(path, text), body)

    with memory.locked():
        if not _is_there(memory, path):
            raise unknown(path)
        return _said_now(memory, by_hand.as_person(memory, "edit", fill))


def forget(memory: Memory, path: str, purging: bool) -> Run:
    """By its exact path only. The command guesses at a path, and takes anything else for words to remove."""

    def remove(draft: Draft) -> None:
        if path in draft.files:
            draft.delete(path, say("person.forgotten"))

    with forgetting(memory), memory.locked():
        is_in_history = kind_of(path) == "memory" and memory.ledger.has_copy_of(path)
        if not (_is_there(memory, path) or (purging and is_in_history)):
            raise unknown(path)
        run = by_hand.as_person(memory, "forget", remove)
        if purging and run.status != "failed":
            Inbox().purge(telling(memory, {path}))  # first, as the history says what to look for
            run.reason = say("person.purged", count=purge(memory, {path}, containing("")))
    return run


def unknown(path: str) -> InputError:
    return InputError("library.unknown_topic", path=redact(path))


def _is_there(memory: Memory, path: str) -> bool:
    return kind_of(path) == "memory" and path in memory.snapshot().files


def _is_named_after(path: str, body: str) -> bool:
    """As `free_name` would have named it."""
    return bool(re.fullmatch(rf"{re.escape(name_for(body))}(-z*[a-z])?\.md", path))


def _rename(draft: Draft, path: str, name: str, text: str) -> str:
    draft.delete(path, say("library.edited"))
    target = draft.write(f"{name}.md", set_field(text, "name", name))
    draft.run.moved = [[path, target]]  # by which a purge finds its earlier text
    for other, linking in redirected(draft, {path: target}).items():
        if kind_of(other) == "memory":  # its index line says the old thing, and is made anew
            draft.write(other, linking)
    return target


def _said_now(memory: Memory, run: Run) -> Run:
    """A turn that was typed before, and still waits, must not overrule it."""
    note_said(memory, run, time.time())
    return run
