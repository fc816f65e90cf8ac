"""Whether one text asks for what another denies."""

from collections.abc import Sequence
from itertools import combinations, product

from .lexicon import Senses, rivals_of
from .reading import Clause, Reading, pool_of
from .word import EXACT, Word


def affirms(text: Reading, denial: Clause) -> bool:
    """Whether the text asks for just what the clause denies, and nowhere denies it too."""
    denied = core(denial.denied)
    if not denied or denies(text, denied):
        return False
    verbs = [word for word in denial.denied if len(word.senses) > 1]  # "don't edit X" is not denied by "X is old"
    for clause in text.clauses:
        is_bare_order = "directs" in clause.roles and has_all(denial.gives, core(clause.wanted))
        if has_all(pool_of(clause.wanted), denied if is_bare_order else (*denied, *verbs)):
            return True
    # It may say less than the denial does: "mock the database" against "never mock the database in tests".
    wanted = core(text.clauses[0].wanted) if len(text.clauses) == 1 and not text.clauses[0].denied else ()
    return len(wanted) > 1 and has_all(pool_of(wanted), denied[:1]) and has_all(denial.gives, wanted)


def denies(text: Reading, words: Sequence[Word]) -> bool:
    clauses = (clause for clause in text.clauses if clause.may_deny and has_all(clause.gives, words))
    return any(not has_all(pool_of(clause.wanted), words) for clause in clauses)


def keeps(text: Reading, denial: Clause) -> bool:
    """Whether the text still denies what the clause does."""
    denied = core(denial.denied)
    touches = any(clause.may_deny and any(w.share_in(clause.gives) >= 0.5 for w in denied) for clause in text.clauses)
    return touches and not affirms(text, denial)


def crosses(one: Reading, other: Reading) -> bool:
    """Whether two clauses have traded values: "tabs in Go, spaces in Python" against "spaces in Go, tabs in Python"."""
    for first, second in combinations(one.clauses[:12], 2):
        own = [[w for w in core(a.words) if not w.share_in(b.gives)] for a, b in ((first, second), (second, first))]
        mixed = [
            found
            for clause in other.clauses
            if all(found := [{w.text for w in side if w.share_in(clause.gives) == 1} for side in own])
        ]
        is_choice = all(any(w.kind in EXACT or rivals_of(w.senses) for w in side) for side in own)
        if is_choice and len(mixed) == 2 and all(map(set.isdisjoint, *mixed)):
            return True
    ordered = ([clause for clause in text.clauses if clause.order][:12] for text in (one, other))
    return any(_reverses(one, was, now) for was, now in product(*ordered))


def substitutes(one: Reading, other: Reading) -> bool:
    """Whether the two, or two long clauses of theirs, differ in just one word, and that is another thing."""
    clauses = product(*([c.words for c in text.clauses[:12] if len(core(c.words)) > 2] for text in (one, other)))
    for pair in ((one.words, other.words), *clauses):
        was, now = ([word for word in words if word.is_specific] for words in pair)
        odd = [(a, b) for a, b in zip(was, now, strict=False) if not a.share_in(b.gives)]
        if len(was) == len(now) and len(odd) == 1:
            a, b = odd[0]
            are_listed = len(a.senses) > 1 and len(b.senses) > 1
            are_rare = a.kind == b.kind == "rare" and len(a.text) > 1 and a.text[:4] != b.text[:4]
            if (are_listed or are_rare) and not a.share_in(other.gives) and not b.share_in(one.gives):
                return True
    return False


def _reverses(text: Reading, was: Clause, now: Clause) -> bool:
    """Whether "lint before the tests" became "test before the lint", or "lint after the tests"."""
    if not core(now.words) or any("denies" in clause.roles for clause in text.clauses):
        return False
    if was.order != now.order:
        return has_all(was.gives, core(now.words)) and len({clause.order for clause in text.clauses} - {""}) == 1
    rest = pool_of(word for clause in text.clauses if not clause.order for word in clause.words)
    return has_all(rest, core(now.words)) and not any(word.share_in(was.gives) for word in core(now.words))


def core(words: Sequence[Word]) -> tuple[Word, ...]:
    return tuple(word for word in words if word.is_specific) or tuple(words)


def has_all(pool: Senses, words: Sequence[Word]) -> bool:
    return all(word.share_in(pool) == 1 for word in words)
