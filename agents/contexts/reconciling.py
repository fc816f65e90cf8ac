"""Checking a batch's operations, and staging them with the evidence that the review will compare them with."""

from collections.abc import Mapping, Sequence

from ...memory.cards.captured import Message
from ...memory.cards.card import Card
from ...memory.cards.operations import Operation
from ...memory.cards.staging import Staging
from ...memory.draft import Evidence
from ...memory.format.statements import shorten
from ...policies.injection import find_instructions
from ...policies.verdict import Denied
from ...settings.messages import say
from ...settings.schema import Settings
from ..lasting.approvals import standing_offer
from .asking import Proposed, left_out, proposals_for
from .editor import kept_reason

STEERING = ("identity", "requirements")


class Reconciling:
    def __init__(self, staging: Staging, batch: Sequence[Message], edits: Mapping[str, float], settings: Settings):
        """`edits` says when the person changed each file. An older message does not overrule that."""
        self._staging, self._batch, self._edits, self._settings = staging, batch, edits, settings
        self._draft, self._context = staging.draft, batch[0].context
        self._unseen = left_out(self._cards, batch)

    @property
    def _cards(self) -> list[Card]:
        return self._staging.contexts.cards[self._context]

    def fill(self) -> None:
        draft, run = self._draft, self._draft.run
        proposals = proposals_for(run, self._cards, self._unseen, self._batch, self._settings)
        notes, kept = list(run.notes), [one for one in proposals if not one.action.startswith("remove")]
        self._stage_all(proposals)
        if run.denied and kept != proposals:  # a removal may be half of a merge whose other half was denied
            draft.files, run.reasons, run.quotes = dict(draft.base.files), {}, []
            run.notes = [*notes, say("model.deletions_left_out")]
            self._stage_all(kept)

    def _stage_all(self, proposals: list[Proposed]) -> None:
        pasted = [one.text for one in self._batch if one.role == "person" and one.own != one.text.strip()]
        self._draft.evidence = evidence = Evidence(foreign=pasted)
        for proposed in proposals:
            try:
                self._stage(proposed, evidence)
            except Denied as denial:
                entry = {"tool": proposed.action, "rule": denial.verdict.rule, "reason": kept_reason(str(denial))}
                if entry not in self._draft.run.denied:
                    self._draft.run.denied.append(entry)

    def _stage(self, proposed: Proposed, evidence: Evidence) -> None:
        draft, numbers = self._draft, sorted(set(proposed.evidence))
        operation, cited = Operation.from_action(proposed.model_dump()), [self._batch[n - 1] for n in numbers]
        draft.newer = frozenset(path for path, when in self._edits.items() if when > cited[-1].time)
        self._check(operation, cited)
        if proposed.mode != self._context:
            path = self._staging.send(proposed.mode, operation)
        elif (old := operation.outcome(self._cards)[0]) and old in self._unseen:
            raise Denied("contexts.unseen", id=old.id)
        else:
            path = self._staging.apply(self._context, operation)
        if not path:
            return
        reason, card = kept_reason(proposed.reason), operation.card
        draft.run.notes.append(say("contexts.cited", path=path, numbers=", ".join(map(str, numbers)), reason=reason))
        for message in (message for message in cited if message.own):
            draft.cite(path, shorten(message.own, 300))
        if operation.verb != "remove":
            heading = [f"# {card.title}"] if card.title else []
            evidence.written[path] = "\n\n".join(
                [evidence.written.get(path, "---\n---"), *heading, *card.texts.values()]
            )
            evidence.said.setdefault(path, []).extend(_sources(card, cited))

    def _check(self, operation: Operation, cited: list[Message]) -> None:
        section = operation.card.section
        if operation.verb == "remove" and section != "state" and not self._settings.delete:
            raise Denied("contexts.no_delete")
        if operation.verb == "remove" and section in STEERING and not any(message.own for message in cited):
            raise Denied("contexts.needs_person")


def _sources(card: Card, cited: list[Message]) -> list[str]:
    """The assistant may be repeating what a tool fed it. So it backs no card that steers it, unless it asked first."""
    own = [message.own for message in cited]
    if card.section in STEERING:
        replies = [standing_offer(message.answers) for message in cited]
    else:
        replies = [message.text if message.role == "assistant" else message.answers for message in cited]
    return [*own, *(reply for reply in replies if not find_instructions(reply))]
