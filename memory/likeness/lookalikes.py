"""Pairs of memories that look like duplicates or contradictions, for a person or a model to judge."""

import re
from collections.abc import Mapping

from ..format.statements import statements_of
from ..meaning.reading import Reading, read
from ..meaning.word import EXACT
from ..review.provenance import without_provenance
from .similar import Similar
from .words import content_words

MAX_PAIRS = 50
OVERLAP = 0.6


def find_lookalikes(topics: Mapping[str, str]) -> list[list[str]]:
    """Each is two paths and `duplicate` or `contradiction`, the closest first."""
    texts = {
        f"{path}\n{number}": without_provenance(statement)
        for path, text in topics.items()
        for number, statement in enumerate(statements_of(path, text))
    }
    similar = Similar(texts)
    best: dict[tuple[str, ...], tuple[float, str]] = {}
    for path in topics:
        if (first := re.sub(r"[-_ ]\d{1,2}(?=\.md$)", "", path)) != path and first in topics:
            best[tuple(sorted((first, path)))] = (1, "duplicate")
    for key, text in texts.items():
        for other in similar.to(text, 4):
            pair = tuple(sorted(name.partition("\n")[0] for name in (key, other)))
            mine, theirs = content_words(text), content_words(texts[other])
            shared = len(mine & theirs)
            fewer, more = sorted((len(mine), len(theirs)))
            if pair[0] != pair[1] and shared >= 2 and shared >= fewer * OVERLAP and shared * 3 >= more:
                differs = _differ(read(text), read(texts[other]))
                found = (1 + shared / more, "contradiction") if differs else (shared / more, "duplicate")
                best[pair] = max(best.get(pair, found), found)
    closest = sorted(best, key=lambda pair: (-best[pair][0], pair))
    return [[*pair, best[pair][1]] for pair in _each_file_once_first(closest)[:MAX_PAIRS]]


def _each_file_once_first(pairs: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Otherwise a dozen files that follow one template would fill the list with their pairings."""
    first, rest, seen = [], [], set[str]()
    for pair in pairs:
        if seen.isdisjoint(pair):
            first.append(pair)
            seen.update(pair)
        else:
            rest.append(pair)
    return first + rest


def _differ(one: Reading, other: Reading) -> bool:
    """Whether just one of them denies something, or each has a name or value of its own."""
    denies = [any(clause.denied for clause in text.clauses) for text in (one, other)]
    pairs = ((one, other), (other, one))
    return denies[0] != denies[1] or all(
        any(w.kind in EXACT and not w.share_in(b.gives) for w in a.words) for a, b in pairs
    )
