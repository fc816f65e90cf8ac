"""The one call for a batch: what the model is shown, and the form of its reply."""

import json
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from ...memory.cards.captured import Message
from ...memory.cards.card import SINGLE, Card
from ...memory.cards.operations import ITEM_SECTIONS
from ...memory.likeness.similar import Similar
from ...memory.run import Run
from ...policies.secrets.filter import find_secrets, redact
from ...settings.errors import DreamwardError
from ...settings.schema import Settings
from ..briefing import today
from ..drivers.one_call import REPLY_TOKENS, ask
from ..helper import built_in

MOST_OPERATIONS = 24
CARD_CHARACTERS = 48_000
_SECTION_NAMES = {ours: theirs for theirs, ours in ITEM_SECTIONS.items()}


class Proposed(BaseModel):
    evidence: list[int]
    reason: str
    mode: Literal["chat", "work"]
    action: Literal[
        "upsert_item", "remove_item", "add_person", "update_person", "remove_person",
        "set_assistant_setting", "set_assistant_state",
    ]  # fmt: skip
    section: Literal["memories", "assistantRequirements"] | None = None
    item_id: str | None = None
    category: str | None = None
    text: str | None = None
    person_id: str | None = None
    person_name: str | None = None
    information: str | None = None
    preference: str | None = None
    relationship: str | None = None
    assistant_setting: str | None = None
    assistant_state: str | None = None


class Reply(BaseModel):
    operations: list[Proposed]


def proposals_for(
    run: Run, cards: list[Card], unseen: list[Card], batch: Sequence[Message], settings: Settings
) -> list[Proposed]:
    """Each cites messages of the batch, which count from 1. One that does not fails them all."""
    helper, prompt = built_in("maintenance"), _prompt(cards, unseen, batch)
    reply = ask(run, settings, helper.prompt, prompt, Reply, helper.limits(settings), REPLY_TOKENS)
    if len(reply.operations) > MOST_OPERATIONS:
        raise DreamwardError("contexts.too_many", count=len(reply.operations), limit=MOST_OPERATIONS)
    for number, proposed in enumerate(reply.operations, start=1):
        if not proposed.evidence or not all(1 <= cited <= len(batch) for cited in proposed.evidence):
            raise DreamwardError("contexts.bad_evidence", number=number)
    return reply.operations


def left_out(cards: list[Card], batch: Sequence[Message]) -> list[Card]:
    """Those that do not fit in full: the furthest from what was said. None is ever shown in part."""
    words = {str(number): card.words for number, card in enumerate(cards)}
    nearest = Similar(words).to("\n".join(message.text for message in batch), len(cards))
    order = sorted(dict.fromkeys([*nearest, *words]), key=lambda key: cards[int(key)].section not in SINGLE)
    room, left = CARD_CHARACTERS, []
    for key in order:
        if len(words[key]) > room:
            left.append(cards[int(key)])
        else:
            room -= len(words[key])
    return left


def _prompt(cards: list[Card], unseen: list[Card], batch: Sequence[Message]) -> str:
    """A line of JSON for each card and message, so that no text can pose as another."""
    shown = [_described(card, card not in unseen) for card in cards]
    messages: list[dict[str, object]] = []
    for number, message in enumerate(batch, start=1):
        earlier = {"replies_to": message.answers} if number == 1 and message.answers else {}
        messages.append({"number": number, "role": message.role, "on": message.day, **earlier, "text": message.text})
    lines = ["\n".join(json.dumps(one, ensure_ascii=False) for one in group) for group in (shown, messages)]
    context = batch[0].context
    return f"{today()}\n\n# The cards of {context}\n\n{lines[0] or 'None yet.'}\n\n# Said in {context}\n\n{lines[1]}"


def _described(card: Card, is_whole: bool) -> dict[str, str]:
    """A secret may be known only by its card's title, so such a card is redacted in one piece."""
    texts = {"text": card.words} if find_secrets(card.words) else dict(card.texts)
    if card.section in SINGLE:
        return {"assistant_setting" if card.section == "identity" else "assistant_state": redact(texts.get("text", ""))}
    if card.section == "people":
        head = {"person_id": card.id, "person_name": card.title}
    else:
        head = {"section": _SECTION_NAMES[card.section], "item_id": card.id, "category": card.title}
    return {key: redact(text) for key, text in (head | (texts if is_whole else {"shown": "no"})).items()}
