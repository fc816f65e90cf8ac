"""Reading a conversation's folder.

active.md                                  the context in force, and the transition note
CONTEXT/identity.md, CONTEXT/state.md      the assistant's
CONTEXT/{requirements,people,memories}/    a file a card
bridge/CONTEXT/                            a file for each write that waits for that context
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...policies.secrets.filter import redact
from ...settings.messages import say
from ..format.topic import parse
from .card import CONTEXTS, SECTIONS, Card, card_file, clean, read_card
from .operations import Operation, Verb

ACTIVE = "active.md"

_CARD = re.compile(r"(chat|work)/(?:(identity|state)|(requirements|people|memories)/([^/]+))\.md")
_PENDING = re.compile(r"bridge/(chat|work)/([^/]+)\.md")
_VERBS: dict[str, Verb] = {"add": "add", "set": "set", "remove": "remove"}


@dataclass(frozen=True)
class Pending:
    id: str
    context: str
    """The one that it waits for."""
    operation: Operation

    @property
    def path(self) -> str:
        return f"bridge/{self.context}/{self.id}.md"

    @property
    def file(self) -> str:
        card = self.operation.card
        cleared = " ".join(name for name, text in card.texts.items() if not text)
        return card_file(card, action=self.operation.verb, section=card.section, card=card.id, clears=cleared)


@dataclass
class Contexts:
    active: str
    began: str
    """The context that was in force before any switch."""
    conversation: str = ""
    note: str = ""
    project: str = ""
    """A digest of the root of the project in which they were begun, if that is known."""
    cards: dict[str, list[Card]] = field(default_factory=lambda: {context: [] for context in CONTEXTS})
    bridge: list[Pending] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.bridge or any(self.cards.values()))

    def waiting_for(self, context: str) -> list[Pending]:
        return [pending for pending in self.bridge if pending.context == context]

    def to_json(self, *contexts: str) -> dict[str, Any]:
        """Of these contexts only, and redacted."""
        bridge = [
            _shown(one.operation.card)
            | {"id": one.id, "card": one.operation.card.id, "context": one.context, "action": one.operation.verb}
            for one in self.bridge
            if one.context in contexts
        ]
        cards = {context: list(map(_shown, self.cards[context])) for context in contexts}
        return {"active": self.active, "note": redact(self.note), **cards, "bridge": bridge, "notes": self.problems}


def is_passing(path: str) -> bool:
    """Whether the file is there to be replaced."""
    return path == ACTIVE or path.startswith("bridge/") or path in ("chat/state.md", "work/state.md")


def contexts_in(files: Mapping[str, str], first: str) -> Contexts:
    """`first` is the context of a conversation that has never named one."""
    head = parse(files.get(ACTIVE, ""))
    active, began = (head.get(key).lower() for key in ("context", "began"))
    began = began if began in CONTEXTS else first
    found = Contexts(active if active in CONTEXTS else began, began, head.get("conversation"), clean(head.body))
    found.project = head.get("project")
    if ACTIVE in files and active not in CONTEXTS:
        found.problems.append(say("contexts.bad_active", context=found.active))
    for path, text in files.items():
        if match := _CARD.fullmatch(path):
            found.cards[match[1]].append(read_card(match[2] or match[3], match[2] or match[4], text))
        elif (match := _PENDING.fullmatch(path)) and (operation := _operation_in(text)):
            found.bridge.append(Pending(match[2], match[1], operation))
        elif path != ACTIVE:
            found.problems.append(say("contexts.stray", path=redact(path)))
    for cards in found.cards.values():
        cards.sort(key=lambda card: (SECTIONS.index(card.section), card.title.casefold()))
    found.bridge.sort(key=lambda pending: pending.operation.card.modified)
    return found


def _operation_in(text: str) -> Operation | None:
    head = parse(text)
    if head.get("action") not in _VERBS or head.get("section") not in SECTIONS:
        return None
    card = read_card(head.get("section"), "", text)
    texts = {**dict.fromkeys(head.get("clears").split(), ""), **card.texts}
    return Operation(_VERBS[head.get("action")], replace(card, id=head.get("card"), texts=texts))


def _shown(card: Card) -> dict[str, str]:
    labels = {"id": card.id, "section": card.section, "title": card.title, "modified": card.modified}
    return {key: redact(text) for key, text in {**labels, "source": card.source, **card.texts}.items()}
