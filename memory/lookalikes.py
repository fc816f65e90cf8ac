"""Pairs of memories that look like duplicates or contradictions, for a person or a model to judge."""

import re
from collections.abc import Mapping

from .similar import Similar
from .statements import statements_of
from .words import DATE, gist

MAX_PAIRS = 50
OVERLAP = 0.6


def find_lookalikes(topics: Mapping[str, str]) -> list[list[str]]:
    """Each is two paths and `duplicate` or `contradiction`, the closest first."""
    texts = {
        f"{path}\n{number}": DATE.sub(" ", statement)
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
            mine, theirs = gist(text), gist(texts[other])
            shared = len(mine.words & theirs.words)
            fewer, more = sorted((len(mine.words), len(theirs.words)))
            if pair[0] != pair[1] and shared >= 2 and shared >= fewer * OVERLAP and shared * 3 >= more:
                differs = mine.negated != theirs.negated or (
                    mine.anchors - theirs.everything and theirs.anchors - mine.everything
                )
                best[pair] = max(
                    best.get(pair, (0, "")),
                    (shared / more + bool(differs), "contradiction" if differs else "duplicate"),
                )
    return [[*pair, best[pair][1]] for pair in sorted(best, key=lambda pair: (-best[pair][0], pair))[:MAX_PAIRS]]
