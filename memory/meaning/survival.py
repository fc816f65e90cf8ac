"""Whether an old statement lives on in a new text."""

from collections.abc import Mapping

from .flips import affirms, crosses, keeps, substitutes
from .lexicon import rivals_of
from .reading import Reading
from .word import EXACT, Word

GENERAL = 0.25
"""What a general word weighs beside a specific one."""


def survives(old: Reading, new: Reading, weights: Mapping[str, float], share: float) -> bool:
    """It must keep every name, value, path and denial, something of each clause, and `share` of the weighted words."""
    if any(_is_lost(word, old, new) for word in old.words):
        return False
    mass = [(word, weights.get(word.text, 1) * word.size * (1 if word.is_specific else GENERAL)) for word in old.words]
    if sum(weight * word.share_in(new.gives) for word, weight in mass) < share * sum(weight for _, weight in mass):
        return False
    for clause in old.clauses:
        specific = [word for word in clause.words if word.is_specific]
        if sum(word.size for word in specific) > 1 and not any(word.share_in(new.gives) >= 0.5 for word in specific):
            return False
        if specific and clause.is_joined and not any(word.share_in(new.gives) for word in clause.words):
            return False
        if clause.denied and not keeps(new, clause):
            return False
        if "guards" in clause.roles and not any(other.may_deny or "conditions" in other.roles for other in new.clauses):
            return False
    return not (any(affirms(old, clause) for clause in new.clauses) or crosses(old, new) or substitutes(old, new))


def _is_lost(word: Word, old: Reading, new: Reading) -> bool:
    if word.share_in(new.gives) == 1:
        return False
    return word.kind in (*EXACT, "opener") or bool(rivals_of(word.senses) & new.gives - old.gives)
