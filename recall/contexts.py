"""The context in force of a conversation, Chat or Work. Nothing of the other is read into a part."""

from collections.abc import Iterator
from itertools import groupby

from ..memory.cards.card import SECTIONS, SINGLE, Card
from ..memory.cards.contexts import ACTIVE, Contexts, Pending, contexts_in
from ..memory.folder import read_folder
from ..memory.locations.scopes import conversation_folder
from ..settings.messages import say
from ..settings.schema import Settings
from .parts import Living, Part, Section, harmless

_HEAD = Section("context")
_RANKS = {**dict.fromkeys(SINGLE, -1), "requirements": -1, "memories": 1}


def context_parts(conversation: str, settings: Settings) -> Living:
    folder = conversation_folder(conversation)
    files = read_folder(folder).files
    contexts = contexts_in(files, settings.first_context)
    ours = (f"{contexts.active}/", f"bridge/{contexts.active}/")
    lists = [f"{contexts.active}/{section}" for section in SECTIONS if section not in SINGLE]
    watched = [ACTIVE, *ours, *lists, *(path for path in files if path.startswith(ours))]
    parts = [Part("context guidance", _HEAD, say("contexts.guidance"), rank=-2), *_parts(contexts)]
    return Living(parts, [folder / path for path in watched])


def context_text(contexts: Contexts) -> str:
    """The same for a tool's answer, in which our tags would be escaped."""
    sections = groupby(_parts(contexts), lambda part: part.section.intro)
    return "\n\n".join("\n".join([intro, *(part.text for part in parts)]).strip() for intro, parts in sections)


def card_line(card: Card) -> str:
    return f"- [{card.id}] {card.words}"


def pending_line(pending: Pending) -> str:
    card = pending.operation.card
    which = "" if card.section in SINGLE else card.id
    return f"- [{pending.id}] ({' '.join(filter(None, [pending.operation.verb, card.section, which]))}) {card.words}"


def _parts(contexts: Contexts) -> Iterator[Part]:
    """A host cannot take a card back. So the head names those that hold, and is given again when they change."""
    active, label = contexts.active, say("contexts.where")
    cards, waiting = contexts.cards[active], contexts.waiting_for(active)
    ids = " ".join([*(card.id for card in cards), *(pending.id for pending in waiting)])
    head = [say(f"contexts.in_{active}"), say("contexts.roll", ids=ids) if ids else say("contexts.no_cards")]
    if contexts.note:
        head.append(say("contexts.note", note=" ".join(contexts.note.split())))
    yield Part("context", _HEAD, harmless("\n".join(head)), label, rank=-2)
    for card in cards:
        section = Section(active, say(f"contexts.{card.section}"), "\n")
        rank = _RANKS.get(card.section, 0)
        yield Part(f"context {card.path_in(active)}", section, harmless(card_line(card)), label, rank)
    for pending in waiting:
        section = Section("bridge", say("contexts.bridge"), "\n")
        yield Part(f"context {pending.path}", section, harmless(pending_line(pending)), label)
