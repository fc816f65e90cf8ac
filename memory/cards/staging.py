"""Staging a switch, a change to a card, or a crossing of the bridge, in the draft of a conversation's folder."""

from dataclasses import replace
from datetime import UTC, datetime

from ...policies.secrets.filter import check_no_new_secret
from ...policies.verdict import Denied
from ...settings.messages import say
from ..draft import Draft
from .card import Card, card_file, clean, id_from, with_body
from .contexts import ACTIVE, Contexts, Pending, contexts_in, is_passing
from .operations import Operation

MOST_PENDING = 100


class Staging:
    def __init__(self, draft: Draft, first: str) -> None:
        self.draft, self._first = draft, first
        draft.passing = is_passing

    @property
    def contexts(self) -> Contexts:
        return contexts_in(self.draft.files, self._first)

    def enter(self, conversation: str, context: str, note: str = "", project: str = "") -> None:
        head = {"conversation": conversation, "context": context, "began": self.contexts.began, "project": project}
        self.draft.write(ACTIVE, with_body(self.draft.files.get(ACTIVE, ""), clean(note), head))

    def apply(self, context: str, operation: Operation) -> str:
        """Returns the path that it changed, or nothing."""
        old, new = operation.outcome(self.contexts.cards[context])
        if old and not new:
            return self.draft.delete(old.path_in(context), say("contexts.removed"))
        if not new or new == old:
            return ""
        path = new.path_in(context)
        return self.write(path, card_file(self._stamped(new), self.draft.files.get(path, "")), new, old)

    def send(self, context: str, operation: Operation) -> str:
        """Leave it in the bridge. The answer must not depend on what the other context holds."""
        card, waiting = operation.card, self.contexts.waiting_for(context)
        name = id_from(context, operation.verb, card.section, card.id, card.title, repr(card.texts))
        if any(pending.id == name for pending in waiting):
            return ""
        if len(waiting) >= MOST_PENDING:
            raise Denied("contexts.bridge_full", context=context.title(), limit=MOST_PENDING)
        pending = Pending(name, context, replace(operation, card=self._stamped(card)))
        return self.write(pending.path, pending.file, card)

    def take(self, name: str, *contexts: str) -> Pending:
        """Take a write out of the bridge, if it waits for one of these contexts."""
        pending = next((pending for pending in self.contexts.bridge if pending.id == name), None)
        if pending is None:
            raise Denied("contexts.no_pending", id=name[:100])
        if pending.context not in contexts:
            raise Denied("contexts.not_entered", id=name, context=pending.context.title())
        self.draft.delete(pending.path, say("contexts.resolved"))
        return pending

    def write(self, path: str, text: str, card: Card, old: Card | None = None) -> str:
        """A title may be all that shows a text to be a secret."""
        check_no_new_secret(old.words if old else "", card.words)
        return self.draft.write(path, text)

    def _stamped(self, card: Card) -> Card:
        source = "user" if self.draft.run.by_person else "extracted"
        return replace(card, modified=datetime.now(UTC).isoformat(timespec="seconds"), source=source)
