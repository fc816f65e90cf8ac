"""Whether a new statement repeats an old one, replaces it, or is about something else.

A wrong "same" or "changed" loses a memory and a wrong "different" only doubles one. So two statements that
each have an idea the other lacks are different, unless those ideas are rival answers to one question.
"""

from typing import Literal

from .terms import Clause, Terms, ideas_in, is_known, rivals_of, terms

Ideas = frozenset[str]


def compare(a: str, b: str) -> Literal["same", "changed", "different"]:
    """How the newer statement `b` stands to the older `a`."""
    old, new = terms(a), terms(b)
    if not old.every or not new.every:
        return "same" if a.casefold().split() == b.casefold().split() else "different"
    if old.every.isdisjoint(new.every) and not _are_rivals(old.wanted, new.wanted):
        return "different"
    implied = _implied(old.every | new.every)
    if _flips(old, new, implied) or _flips(new, old, implied) or _supersedes(old, new, implied):
        return "changed"
    return "same" if _restates(old, new, implied) else "different"


def _implied(ideas: Ideas) -> Ideas:
    """What goes without saying, given these ideas."""
    port = {"port"} if any(idea.isdigit() and len(idea) in (4, 5) for idea in ideas) else set()
    return frozenset(about for idea in ideas if (row := rivals_of(idea)) for about in row.about) | port


def _restates(old: Terms, new: Terms, implied: Ideas) -> bool:
    """Whether the gist of each is in the other, and the rest of the new one adds nothing."""
    if any(_swapped(was.ideas, now.ideas) for was in old.clauses for now in new.clauses):
        return False
    one_way = _is_one_refusal(old, new) or _is_one_refusal(new, old) or not (old.unwanted or new.unwanted)
    if one_way and _nearly_equal(old.every, new.every, implied):
        return True
    if (old.wanted & new.unwanted | old.unwanted & new.wanted) - implied:
        return False
    matches = [(was, now) for was in old.clauses for now in new.clauses if _alike(was, now, implied)]
    if not matches:
        return False
    keeps_the_gist = _is_covered(old.clauses[0], new, [was for was, _ in matches], implied)
    if not keeps_the_gist and not _are_rivals(old.wanted, new.unwanted):
        return False
    return all(_is_covered(clause, old, [now for _, now in matches], implied) for clause in new.clauses)


def _is_one_refusal(whole: Terms, parted: Terms) -> bool:
    """Whether one refuses in a single clause what the other sets up in one and refuses in the next."""
    return not whole.wanted and bool(parted.unwanted) and parted.unwanted <= whole.unwanted


def _alike(was: Clause, now: Clause, implied: Ideas) -> bool:
    return was.denies == now.denies and _nearly_equal(frozenset(was.ideas), frozenset(now.ideas), implied)


def _nearly_equal(old: Ideas, new: Ideas, implied: Ideas) -> bool:
    """The same ideas, give or take one plain word where there are enough others."""
    shared, odd = (old & new) - ideas_in("directed"), (old ^ new) - implied
    if len(odd) == 1 and odd <= ideas_in("directed") and len(shared) > 1:
        odd = frozenset()
    if not shared - implied or any(not idea.isalpha() for idea in odd):
        return False
    enough = 3 if any(map(is_known, odd)) and not any(map(_is_value, shared)) else 2
    return not odd or (len(odd) == 1 and len(shared) >= enough)


def _is_covered(clause: Clause, other: Terms, matched: list[Clause], implied: Ideas) -> bool:
    """Whether it is matched, or is just the other side of what is: the "not npm" of "pnpm, not npm"."""
    if clause in matched or frozenset(clause.ideas) - implied <= other.every:
        return True
    if any(match.denies != clause.denies for match in matched):
        extra = frozenset(clause.ideas) - implied - other.every
        alone = len(frozenset(clause.ideas) - implied) == 1 and not any(map(_is_value, extra))
        return alone and (clause.denies or not any(map(rivals_of, extra)))
    return False


def _swapped(was: tuple[str, ...], now: tuple[str, ...]) -> bool:
    """Whether two ideas changed sides around a third, as in "A before B" and "B before A"."""
    pivots = [idea for idea in was if idea in now and idea in ideas_in("directed")]
    return any(set(was[: was.index(pivot)]) & set(now[now.index(pivot) :]) for pivot in pivots)


def _flips(one: Terms, other: Terms, implied: Ideas) -> bool:
    """Whether `other` refuses just what `one` asks for."""
    asked = one.wanted - implied
    if not asked or asked != other.unwanted - implied or not other.wanted - implied <= one.unwanted:
        return False
    return all(rivals_of(idea) for idea in one.unwanted - other.every - implied)


def _supersedes(old: Terms, new: Terms, implied: Ideas) -> bool:
    """Whether the new statement gives another answer to the same question."""
    dropped, taken = old.wanted - new.wanted - implied, new.wanted - old.wanted - implied
    shared = old.wanted & new.wanted
    dropped_names = [idea for idea in dropped if not _is_value(idea)]
    taken_names = [idea for idea in taken if not _is_value(idea)]
    if dropped & new.unwanted and taken:  # "B instead of A"
        conditions = [idea for idea in new.unwanted - old.every - implied if not rivals_of(idea)]
        return not conditions and len(taken_names) <= 1 and len(dropped - new.unwanted) <= 1
    if not shared.isdisjoint(ideas_in("plural")):
        return False
    if _are_rivals(dropped, taken):
        return len(dropped_names) == 1 and len(taken_names) == 1
    if len(dropped) != 1 or len(taken) != 1 or not shared:
        return False
    if shared <= ideas_in("singular"):
        return True
    (was,), (now,) = dropped, taken
    return _is_value(was) and _is_value(now) and was[0].isdigit() == now[0].isdigit()  # two numbers, or two addresses


def _are_rivals(old: Ideas, new: Ideas) -> bool:
    return any((row := rivals_of(idea)) and not row.one_of.isdisjoint(new) for idea in old)


def _is_value(idea: str) -> bool:
    return idea[0].isdigit() or "://" in idea
