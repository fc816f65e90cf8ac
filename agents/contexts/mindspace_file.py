"""One file of Mindspace's store, in any of its formats, as cards and waiting writes.

Format 5 has two contexts and a bridge. Format 4 is one context. The earlier ones have a single user's profile.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ...memory.cards.card import PERSON, SINGLE, Card, clean, id_from
from ...memory.cards.contexts import Pending
from ...memory.cards.operations import ACTIONS, ITEM_SECTIONS, Operation
from ...memory.format.statements import summary
from ...settings.messages import say

Mode = Literal["chat", "work"]

# Mindspace keeps a waiting write as one sentence, in one of these forms.
_FORMS = (
    r"更新 AI (?P<single>设定|当前状态)：(?P<text>.*)",
    r"(?P<action>(?:add|update|remove)_person)：(?P<name>[^\n]+?)"
    r"；信息=(?P<information>.*?)；偏好=(?P<preference>.*?)；关系=(?P<relationship>.*)",
    r"(?P<action>(?:upsert|remove)_item) (?P<section>memories|assistantRequirements) / (?P<name>[^\n]+?)：(?P<text>.*)",
)


class _Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Item(_Record):
    id: str = ""
    category: str = ""
    text: str
    source: str = ""


class _Person(_Record):
    id: str = ""
    name: str
    information: str = ""
    preference: str = ""
    relationship: str = ""
    source: str = ""
    updated_at: float = 0


class _Context(_Record):
    people: list[_Person] = []
    assistant_setting: str = ""
    assistant_state: str = ""
    requirements: list[_Item] = Field(
        default=[], validation_alias=AliasChoices("assistantRequirements", "assistantInstructions")
    )
    memories: list[_Item] = []


class _Write(_Record):
    id: str = ""
    target_mode: Mode
    instruction: str
    suggested_action: str | None = None
    suggested_section: str | None = None
    created_at: float = 0


class _Bridge(_Record):
    transition_note: str = ""
    pending_writes: list[_Write] = []


class _Profile(_Record):
    confirmed: str = ""
    unconfirmed: str = Field(default="", validation_alias=AliasChoices("pendingConfirmation", "inferred"))


class _Relationship(_Record):
    status: str = Field(default="", validation_alias=AliasChoices("status", "role"))
    context: str = Field(default="", validation_alias=AliasChoices("context", "guidance"))
    mission: str = ""


class _Preset(_Record):
    enabled: bool = True
    text: str = ""


class _Document(_Context):
    """What stands at the top is from before format 5, and goes into Chat."""

    version: Literal[1, 2, 3, 4, 5]
    updated_at: float = 0
    active_mode: Mode = "chat"
    chat: _Context = _Context()
    work: _Context = _Context()
    bridge: _Bridge = _Bridge()
    user_profile: _Profile = _Profile()
    user_facts: list[_Item] = []
    preferences: list[_Item] = []
    relationship: _Relationship | None = None
    roleplay_preset: _Preset | None = None


class _Activity(_Record):
    before: object = None
    after: object = None
    at: float = 0


class _View(_Record):
    document: _Document
    memory_activity: list[_Activity] = []


class Stored(_Record):
    format: Literal[1, 2, 3, 4, 5]
    session_id: str = Field(min_length=1)
    view: _View
    written_at: float = 0

    def cards(self) -> Iterator[tuple[str, Card]]:
        """Each with its context."""
        document = self.view.document
        for mode, context in (("chat", document), ("chat", document.chat), ("work", document.work)):
            yield from ((mode, card) for card in self._cards_of(context) if card.texts or card.section == "people")
        yield from (("chat", card) for card in self._early_cards(document) if card.texts)

    def pending(self) -> Iterator[Pending]:
        for write in (write for write in self.view.document.bridge.pending_writes if write.instruction.strip()):
            operation = self._operation(write)
            card = replace(operation.card, modified=self._date(write.created_at), source="extracted")
            yield Pending(id_from(write.id, write.instruction), write.target_mode, replace(operation, card=card))

    def _cards_of(self, context: _Context) -> Iterator[Card]:
        for section, text in zip(SINGLE, (context.assistant_setting, context.assistant_state), strict=True):
            yield Card(section, section, "", _texts(text=text), self._written(text))
        for one in context.people:
            texts, name = _texts(**one.model_dump(include=set(PERSON))), _line(one.name) or say("contexts.the_user")
            yield Card("people", id_from(one.id or name), name, texts, self._date(one.updated_at), one.source)
        yield from (self._card("requirements", item) for item in context.requirements)
        yield from (self._card("memories", item) for item in context.memories)

    def _early_cards(self, document: _Document) -> Iterator[Card]:
        """A preference is a card of its own, as a person's card has room for only a few."""
        profile, bond = document.user_profile, document.relationship or _Relationship()
        unconfirmed = profile.unconfirmed.strip() and say("contexts.unconfirmed", text=profile.unconfirmed)
        texts = _texts(
            information="\n".join(filter(None, [profile.confirmed, unconfirmed])),
            relationship="\n".join(filter(None, [bond.status, bond.context, bond.mission])),
        )
        yield Card("people", id_from("profile"), say("contexts.the_user"), texts, self._date())
        yield from (self._card("memories", item) for item in (*document.user_facts, *document.preferences))
        if preset := document.roleplay_preset:
            title = say("contexts.role_play" if preset.enabled else "contexts.role_play_off")
            yield self._card("memories", _Item(id="preset", category=title, text=preset.text, source="user"))

    def _card(self, section: str, item: _Item) -> Card:
        title, texts = _line(item.category) or summary(item.text, 40), _texts(text=item.text)
        return Card(section, id_from(item.id or item.text), title, texts, self._written(item.text), item.source)

    def _operation(self, write: _Write) -> Operation:
        text = clean(write.instruction)
        parts = next((match.groupdict() for form in _FORMS if (match := re.fullmatch(form, text, re.DOTALL))), None)
        if parts is None:
            return _in_free_words(write, text)
        texts = _texts(**{name: parts.get(name, "") for name in ("text", *PERSON)})
        if single := parts.get("single"):
            section = "identity" if single == "设定" else "state"
            return Operation("set" if texts else "remove", Card(section, section, "", texts))
        verb, section = ACTIONS[parts["action"]]
        card = Card(section or ITEM_SECTIONS[parts["section"]], "", _line(parts["name"]), texts)
        ids = {other.id for mode, other in self.cards() if mode == write.target_mode}
        return Operation(verb, replace(card, id=name, title="") if (name := id_from(card.title)) in ids else card)

    def _written(self, text: str) -> str:
        """A card has no date of its own, so it gets that of the last change that brought its text."""
        forms = (text, json.dumps(text, ensure_ascii=False)[1:-1])

        def holds(value: object) -> bool:
            return isinstance(value, str) and any(form in value for form in forms)

        changes = [one.at for one in self.view.memory_activity if holds(one.after) and not holds(one.before)]
        return self._date(*changes[-1:])

    def _date(self, *milliseconds: float) -> str:
        for time in (time for time in (*milliseconds, self.view.document.updated_at, self.written_at) if time > 0):
            with suppress(OverflowError, ValueError, OSError):
                return datetime.fromtimestamp(time / 1000, UTC).isoformat(timespec="seconds")
        return ""


def _in_free_words(write: _Write, text: str) -> Operation:
    """It waits whole. If it is about a card that it does not name, it cannot be applied as it stands."""
    verb, section = ACTIONS.get(write.suggested_action or "", ("set", ""))
    section = section or ITEM_SECTIONS.get(write.suggested_section or "", "memories")
    if section in SINGLE:
        return Operation(verb, Card(section, section, "", {"text": text}))
    if section == "people":
        return Operation(verb, Card(section, texts={"information": text}))
    return Operation(verb, Card(section, "", "" if verb == "remove" else summary(text, 40) or "-", {"text": text}))


def _texts(**texts: str) -> dict[str, str]:
    return {name: clean(text) for name, text in texts.items() if text.strip()}


def _line(text: str) -> str:
    return " ".join(text.split())
