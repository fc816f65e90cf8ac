"""A conversation of Mindspace's as ordinary topic files, in a folder of its own."""

from collections.abc import Iterable, Iterator

from ...memory.cards.card import Card, card_file, clean, id_from
from ...memory.format.statements import shorten
from ...memory.format.topic import compose, parse, quoted, with_head
from ...policies.secrets.filter import redact
from ...settings.messages import say
from .mindspace_file import Stored

TYPES = {"people": "user", "identity": "feedback", "requirements": "feedback"}
"""By a card's section. Any other is of the type `project`."""


def topics_of(stored: Stored, entries: Iterable[tuple[str, str, Card]]) -> Iterator[tuple[str, str, Card]]:
    """Each entry, and the transition note, with the keys that an index and a search go by."""
    note = Card(
        "state", title=say("contexts.note_title"), texts={"text": clean(stored.view.document.bridge.transition_note)}
    )
    if note.texts["text"]:
        entries = [*entries, ("note.md", card_file(note), note)]
    for path, text, card in entries:
        topic, place = parse(text), path.rpartition("/")[0]
        label = " ".join(filter(None, [place, topic.get("action")]))
        words = " ".join(redact(card.words).split())
        description = shorten(f"({label}) {words}" if label else words, 200)
        name = card.title or card.section
        head = parse(compose(name, description, TYPES.get(card.section, "project"), "")).head or ()
        text = with_head(text, [*head, f"  conversation: {quoted(stored.session_id)}", *(topic.head or ())])
        yield f"mindspace/{id_from(stored.session_id)}/{path}", text, card
