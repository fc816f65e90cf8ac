"""An end user's memories as an application shows them, and the person's own changes to one."""

from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from ...agents.person import by_hand
from ...memory.browse import card_of
from ...memory.draft import Draft
from ...memory.format.naming import free_name, name_for
from ...memory.format.statements import summary
from ...memory.format.topic import compose, parse, set_field, with_head
from ...memory.run import Run
from ...memory.store import Memory
from ...policies.secrets.filter import redact
from ...policies.writes import kind_of
from ...settings.errors import InputError
from ...settings.messages import say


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
        target = path
        if path.startswith(name_for(old.body)) and name_for(old.body) != name_for(body):
            name = free_name(draft, body)
            draft.delete(path, say("library.edited"))
            target, text = f"{name}.md", set_field(text, "name", name)
        draft.cite(draft.write(target, text), body)

    with memory.locked():
        if not _is_there(memory, path):
            raise unknown(path)
        return by_hand.as_person(memory, "edit", fill)


def forget(memory: Memory, path: str, purge: bool) -> Run:
    """By its exact path only. The command would take anything else for words, and remove all that has them."""
    with memory.locked():
        is_in_history = kind_of(path) == "memory" and memory.ledger.has_copy_of(path)
        if not (_is_there(memory, path) or (purge and is_in_history)):
            raise unknown(path)
        return by_hand.forget(memory, path, purge)


def unknown(path: str) -> InputError:
    return InputError("library.unknown_topic", path=redact(path))


def _is_there(memory: Memory, path: str) -> bool:
    return kind_of(path) == "memory" and path in memory.snapshot().files
