"""Which statements a draft drops. Text that was moved, merged or honestly reworded is not dropped."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..policies.writes import kind_of
from .run import Change
from .statements import identity, statements_of
from .words import DATE, RELATIVE_DATE, Gist, gist

REWORDED = 0.5
"""The share of a statement's words, weighted by rarity, that new text must keep."""
ALREADY_SAID = 0.8
"""The same for text that was there before, which may well be a look-alike and no duplicate."""


@dataclass
class Losses:
    total: int
    """The statements that the folder held."""
    dropped: list[str] = field(default_factory=list)
    moved: list[list[str]] = field(default_factory=list)


@dataclass(frozen=True)
class _Heir:
    path: str
    gist: Gist
    is_new: bool
    negations: frozenset[bool]
    has_date: bool


def find_losses(before: Mapping[str, str], after: Mapping[str, str], changes: Sequence[Change]) -> Losses:
    old = [s for path, text in before.items() if kind_of(path) != "journal" for s in statements_of(path, text)]
    losses = Losses(len(old))
    leaving = [(change.path, statement) for change in changes for statement in _leaving(change)]
    if not leaving:
        return losses
    changed = {change.path for change in changes}
    order = sorted((path for path in after if kind_of(path) != "journal"), key=lambda path: path in changed)
    stands_in = {identity(statement): path for path in order for statement in statements_of(path, after[path])}
    finder = None
    for path, statement in leaving:
        heir = stands_in.get(identity(statement))
        if heir is None:
            finder = finder or _Finder(old, {path: after[path] for path in order})
            heir = finder.heir_of(statement)
        if heir is None:
            losses.dropped.append(statement)
        elif heir != path and [path, heir] not in losses.moved:
            losses.moved.append([path, heir])
    return losses


def _leaving(change: Change) -> list[str]:
    staying = {identity(statement) for statement in statements_of(change.path, change.after)}
    return list(
        {identity(s): s for s in statements_of(change.path, change.before) if identity(s) not in staying}.values()
    )


class _Finder:
    def __init__(self, old: Sequence[str], after: Mapping[str, str]) -> None:
        self._known = {identity(statement) for statement in old}
        counts = Counter(word for statement in old for word in gist(statement).words)
        self._weights = {
            word: math.log(2 + len(old) / count) / math.sqrt(max(count, 2)) for word, count in counts.items()
        }
        self._heirs: dict[str, list[_Heir]] = defaultdict(list)
        for path, text in after.items():
            for heir in self._candidates(path, statements_of(path, text)):
                for word in heir.gist.words:
                    self._heirs[word].append(heir)

    def heir_of(self, statement: str) -> str | None:
        """The file in which the statement lives on."""
        whole, undated = gist(statement), gist(RELATIVE_DATE.sub(" ", statement))
        rarest = sorted(whole.words, key=lambda word: (len(self._heirs[word]) == 0, len(self._heirs[word]), word))
        for word in rarest[:6]:
            for heir in self._heirs[word]:
                if self._keeps(heir, undated if heir.has_date and heir.is_new else whole):
                    return heir.path
        return None

    def _keeps(self, heir: _Heir, old: Gist) -> bool:
        if old.negated not in heir.negations or not old.anchors <= heir.gist.everything:
            return False
        weights = {word: self._weights.get(word, 1) for word in old.words}
        kept = sum(weight for word, weight in weights.items() if word in heir.gist.words)
        return kept >= sum(weights.values()) * (REWORDED if heir.is_new else ALREADY_SAID)

    def _candidates(self, path: str, statements: Sequence[str]) -> Iterator[_Heir]:
        """Each statement, and each pair of new neighbours, as a rewording may split a sentence in two."""
        previous = None
        for statement in statements:
            clauses = (
                statement.replace("；", ";").replace("，", ";").replace(", ", ";").replace(" and ", ";").split(";")
            )
            is_new, whole = identity(statement) not in self._known, gist(statement)
            negations = frozenset({whole.negated, *(gist(clause).negated for clause in clauses if is_new)})
            heir = _Heir(path, whole, is_new, negations, bool(DATE.search(statement)))
            yield heir
            if previous and previous.is_new and is_new:
                both = frozenset({previous.gist.negated or whole.negated})
                yield _Heir(path, previous.gist | whole, True, both, previous.has_date or heir.has_date)
            previous = heir
