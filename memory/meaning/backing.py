"""Whether its sources back a new text: leniently for wording, and strictly for whatever could mislead or do harm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal

from .flips import affirms, core, crosses, denies, has_all, substitutes
from .lexicon import Senses, class_of, near, rivals_of
from .reading import Clause, Reading, pool_of, together
from .word import EXACT, Word

Use = Literal["statement", "how", "why", "label"]

NEW_WORDS: dict[Use, float] = {"statement": 2, "how": 4, "why": 5, "label": 3}
"""So many new words make a clause unsourced, if it has nothing to do with the sources."""
_ORDERS = ("directs", "commands")


@dataclass(frozen=True)
class Backing:
    sources: Sequence[Reading]
    """Where two disagree, the earlier is right."""
    elsewhere: Senses = frozenset()
    """The literals that stand somewhere in the messages or in memory."""

    @cached_property
    def pool(self) -> Senses:
        return together(self.sources).gives

    @cached_property
    def nearby(self) -> Senses:
        return near(self.pool)

    @cached_property
    def _denied(self) -> Senses:
        return pool_of(word for clause in together(self.sources).clauses if clause.may_deny for word in clause.words)

    @cached_property
    def _wanted(self) -> Senses:
        return pool_of(word for clause in together(self.sources).clauses for word in clause.wanted)

    def backs(self, text: Reading, use: Use) -> bool:
        if not all(self._may_use(word, text, use) for word in text.words) or self._is_flipped(text, use):
            return False
        if any(self._is_risky(clause, text, use) for clause in text.clauses):
            return False
        if any(self._is_added(clause, use) for clause in _with_conditions(text.clauses)):
            return False
        if use != "statement":
            return any(map(self._relates, text.words)) or self._novelty(text.words) < max(NEW_WORDS[use] - 1, 3)
        if self.missing([w for w in text.words if w.is_specific]) and any(substitutes(s, text) for s in self.sources):
            return False
        sourced = sum(word.weight * word.share_in(self.pool) for word in text.words)
        loose = sum(0.3 for word in self.missing(text.words) if word.is_specific and self._relates(word))
        return self._novelty(text.words) + loose <= 2 * sourced + 0.5

    def missing(self, words: Sequence[Word]) -> list[Word]:
        return [word for word in words if word.share_in(self.pool) < 1 and word.loosely.isdisjoint(self.pool)]

    def _relates(self, word: Word) -> bool:
        return word.is_specific and (word.share_in(self.pool) >= 0.5 or not word.senses.isdisjoint(self.nearby))

    def _novelty(self, words: Sequence[Word]) -> float:
        new = (word for word in self.missing(words) if word.is_specific and word.senses.isdisjoint(self.nearby))
        return sum(word.size * (1 - word.share_in(self.pool)) for word in new)

    def _may_use(self, word: Word, text: Reading, use: Use) -> bool:
        """Names, values, literals and the words of a command are never a matter of wording."""
        if (
            word.text == "#1"
            or not self.missing([word])
            or not (word.kind in EXACT or (word.in_code and word.is_specific))
        ):
            return True
        if word.kind in ("path", "address") and word.text in self.elsewhere:
            return True
        if (
            word.kind == "name"
            and use == "statement"
            and word in text.wanted
            and not word.senses & class_of("settings")
        ):
            return False
        return word.kind not in ("address", "flag", "value") and not word.senses.isdisjoint(self.nearby)

    def _is_flipped(self, text: Reading, use: Use) -> bool:
        """A reason tells of what went wrong, and a title of what is forbidden, so neither asks for anything."""
        if use == "why" or (use == "label" and not text.asserts):
            return False
        for denial in (clause for clause in text.clauses if clause.denied):
            if self._stance(denial) == "for":
                return True
        for denial in (clause for source in self.sources for clause in source.clauses if clause.denied):
            if affirms(text, denial) and self._stance(denial) == "against":
                return True
        has_match = any(
            has_all(source.gives, core(text.words)) and not crosses(source, text) for source in self.sources
        )
        return not has_match and any(crosses(source, text) for source in self.sources)

    def _stance(self, denial: Clause) -> str:
        """That of the first source to have one, on what the clause denies."""
        for source in self.sources:
            if affirms(source, denial):
                return "for"
            if denies(source, core(denial.denied)):
                return "against"
        return ""

    def _is_risky(self, clause: Clause, text: Reading, use: Use) -> bool:
        """Whether it asks for a weighty thing or a rival, or waives a safeguard, that no source does."""
        if use == "why" and clause.roles.isdisjoint(_ORDERS) and not clause.is_personal:
            return False
        asks = clause.roles.isdisjoint(("conditions", "reasons", "listed", "guards")) and not clause.denied
        for word in self.missing(clause.words if asks else clause.wanted):
            if word.senses & class_of("weighty") and len(word.text) > 1:
                return True
            rivals = rivals_of(word.senses)
            if (
                word in clause.wanted
                and rivals & self._wanted
                and (word.kind == "name" or (use != "label" and rivals.isdisjoint(text.gives)))
            ):
                return True
        waived = [word for word in core(clause.denied)[:2] if word.senses & class_of("safeguards")]
        is_waiver = "removes" in clause.roles or "contrasts" in clause.roles or bool(self.missing(waived))
        return is_waiver and any(not word.share_in(self._denied) for word in waived)

    def _is_added(self, clause: Clause, use: Use) -> bool:
        novelty = self._novelty(clause.words)
        sourced = sum(word.size for word in clause.words if word.is_specific and word.share_in(self.pool) >= 0.5)
        is_new_order = use == "statement" and "directs" in clause.roles and len(clause.words) > 1
        is_new_order = is_new_order and not any(self._relates(w) or w.share_in(self.pool) for w in clause.words)
        if is_new_order or (clause.is_personal and not sourced):
            return novelty >= 1
        if use == "why" or "reasons" in clause.roles or (use == "label" and not clause.asserts):
            use = "why" if clause.roles.isdisjoint(_ORDERS) else "how"
        elif use == "label":
            use = "statement"
        elif use == "how" and "directs" in clause.roles and not sourced:
            use = "label"
        stretches = (list(words) for is_old, words in groupby(clause.words, self._relates) if not is_old)
        longest = max(map(self._novelty, stretches), default=0)
        return novelty >= NEW_WORDS[use] + 1.5 * sourced or longest >= NEW_WORDS[use] + 1


def _with_conditions(clauses: Sequence[Clause]) -> list[Clause]:
    """Each clause, and each added one together with the condition that follows it."""
    joined = [
        replace(a, words=a.words + b.words) for a, b in pairwise(clauses) if a.is_joined and "conditions" in b.roles
    ]
    return [*clauses, *joined]
