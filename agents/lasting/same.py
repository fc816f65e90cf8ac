"""Whether a new statement repeats an old one, replaces it, or is about something else.

A wrong "same" or "changed" loses a memory and a wrong "different" only doubles one, so every idea in the two
statements must be accounted for before either is said.
"""

from typing import Literal

from .terms import Terms, rivals_of, terms

_ORDERING = frozenset({"befor", "after"})


def compare(a: str, b: str) -> Literal["same", "changed", "different"]:
    """How the newer statement `b` stands to the older `a`."""
    old, new = terms(a), terms(b)
    if not old.every or not new.every:
        return "same" if a.casefold().split() == b.casefold().split() else "different"
    if old.every.isdisjoint(new.every) and not _rival_pair(old.wanted, new.wanted):
        return "different"
    implied = _implied(old.every | new.every)
    if _replaces(old, new, implied):
        return "changed"
    return "same" if _restates(old, new, implied) else "different"


def _implied(ideas: frozenset[str]) -> frozenset[str]:
    """What goes without saying: that pnpm is about dependencies, or tabs about indentation."""
    return frozenset(about for idea in ideas if (rivals := rivals_of(idea)) for about in rivals.about)


def _restates(old: Terms, new: Terms, implied: frozenset[str]) -> bool:
    if (old.wanted & new.unwanted or old.unwanted & new.wanted) and (old.wanted, old.unwanted) != (
        new.wanted,
        new.unwanted,
    ):
        return False
    said = [set(clause) - implied for clause in new.clauses]
    matched = [
        (was, now)
        for was in old.clauses
        for now in new.clauses
        if set(was) - implied == set(now) - implied != set() and not _swapped(was, now)
    ]
    if not matched:
        return old.every - implied == new.every - implied and len(old.clauses) != len(new.clauses)
    rejected = {idea for idea in new.unwanted if (rivals := rivals_of(idea)) and rivals.one_of & new.wanted}
    known = old.every | rejected
    return _subject(old) - implied <= new.every | _choices(old) and all(ideas <= known for ideas in said)


def _subject(statement: Terms) -> frozenset[str]:
    """The ideas of the first clause, which may narrow all that follows, as "in Makefiles," does."""
    return frozenset(statement.clauses[0])


def _choices(statement: Terms) -> frozenset[str]:
    return frozenset(idea for idea in statement.every if rivals_of(idea))


def _swapped(was: tuple[str, ...], now: tuple[str, ...]) -> bool:
    """Whether two ideas changed sides around a third, as in "A before B" and "B before A"."""
    pivots = [idea for idea in was if idea in now and (idea in _ORDERING or idea in ("cal", "block", "depend"))]
    return any(set(was[: was.index(p)]) & set(now[now.index(p) :]) for p in pivots)


def _replaces(old: Terms, new: Terms, implied: frozenset[str]) -> bool:
    dropped = old.wanted - new.wanted - implied
    taken = new.wanted - old.wanted - implied
    if _flips(old, new, implied) or _flips(new, old, implied):
        return True
    if dropped & new.unwanted and taken:  # "use B instead of A"
        return len(taken) <= 2 and not _narrows(taken) and len(dropped - new.unwanted) <= 1 and not _narrows_by(old, new)
    return _one_value(dropped, taken, old.wanted & new.wanted)


def _narrows(taken: frozenset[str]) -> bool:
    return sum(not _is_value(idea) for idea in taken) > 1


def _narrows_by(old: Terms, new: Terms) -> bool:
    """Whether the refusal comes with a condition that the old statement lacks, as in "not pnpm in Docker"."""
    return any(not rivals_of(idea) for idea in new.unwanted - old.every - _implied(new.every))


def _flips(one: Terms, other: Terms, implied: frozenset[str]) -> bool:
    """Whether `other` refuses just what `one` asks for."""
    return not other.wanted - implied - one.unwanted and one.wanted - implied == other.unwanted - implied != set()


def _one_value(dropped: frozenset[str], taken: frozenset[str], shared: frozenset[str]) -> bool:
    """Whether all that differs is the choice among rivals, a number or an address."""
    if _rival_pair(dropped, taken):
        return all(sum(not _is_value(idea) for idea in side) == 1 for side in (dropped, taken)) and not (
            shared & {"speak", "suport", "support", "read"}
        )
    if len(dropped) != 1 or len(taken) != 1 or not shared:
        return False
    (was,), (now,) = dropped, taken
    return shared == {"nam"} or (_is_value(was) and _is_value(now) and was[0].isdigit() == now[0].isdigit())


def _rival_pair(old: frozenset[str], new: frozenset[str]) -> bool:
    return any((rivals := rivals_of(idea)) and not rivals.one_of.isdisjoint(new) for idea in old)


def _is_value(idea: str) -> bool:
    return idea[0].isdigit() or idea.startswith("http") and "://" in idea
