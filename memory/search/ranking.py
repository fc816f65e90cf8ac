"""The three modes. Each gives files, best first, with a score and the text that earned it."""

from dataclasses import dataclass, replace

from ...settings.errors import DreamwardError
from ...settings.messages import say
from .bm25 import by_keyword
from .index import Entry, Index
from .passages import is_foreign, nearest, passages

CANDIDATES = 100
"""How many files each of the two ways brings to the fusion."""
MEANING = 0.4
"""The share of the cosine in a fused score. The rest is BM25's."""
RERANKED = 20
FUSED = 5.0
"""What the fused score, from 0 to 1, adds to the reranker's log odds."""
QUERY_CHARACTERS = 1000


@dataclass(frozen=True)
class Ranked:
    entry: Entry
    score: float
    text: str


def keyword(index: Index, query: str, limit: int) -> list[Ranked]:
    best = _best(index, by_keyword(index, query), limit)
    return [Ranked(entry, score, entry.body) for _, entry, score in best]


def semantic(index: Index, query: str, limit: int) -> list[Ranked]:
    near = _near(index, query, limit)
    best = _best(index, {number: cosine for number, (cosine, _) in near.items()}, limit)
    return [Ranked(entry, score, passages(entry)[near[number][1]]) for number, entry, score in best]


def deep(index: Index, query: str, limit: int, notes: list[str]) -> list[Ranked]:
    near, words = _near(index, query, max(limit, CANDIDATES)), by_keyword(index, query)
    cosines = {number: cosine for number, (cosine, _) in near.items()}
    least = min(cosines.values(), default=0) if len(cosines) >= CANDIDATES else 0
    spread, most = max(cosines.values(), default=0) - least or 1, max(words.values(), default=1)
    fused = {
        number: MEANING * (cosines.get(number, least) - least) / spread + (1 - MEANING) * words.get(number, 0) / most
        for number in cosines | words
    }
    found = []
    for number, entry, score in _best(index, fused, max(limit, RERANKED)):
        pieces = passages(entry)
        found.append(Ranked(entry, score, pieces[near[number][1]] if number in near else nearest(pieces, query)))
    try:
        return (found if is_foreign(query) else _reranked(_readable(query), found))[:limit]
    except DreamwardError as error:
        notes.append(f"{say('search.not_reranked')} {error}")
        return found[:limit]


def _reranked(query: str, found: list[Ranked]) -> list[Ranked]:
    """The English texts among the first change places, and take the score of their new place. The others stay."""
    from .models import judge

    places = [at for at, ranked in enumerate(found[:RERANKED]) if not is_foreign(ranked.text)]
    if len(places) < 2:
        return found
    odds = dict(zip(places, judge(query, [found[at].text for at in places]), strict=True))
    order = dict(zip(places, sorted(places, key=lambda at: -odds[at] - FUSED * found[at].score), strict=True))
    return [replace(found[order.get(at, at)], score=ranked.score) for at, ranked in enumerate(found)]


def _near(index: Index, query: str, most: int) -> dict[int, tuple[float, int]]:
    from .vectors import by_meaning  # the optional packages

    return by_meaning(index, _readable(query), most) if any(map(str.isalnum, query)) else {}


def _readable(query: str) -> str:
    return query.strip()[:QUERY_CHARACTERS].encode(errors="replace").decode()


def _best(index: Index, scores: dict[int, float], limit: int) -> list[tuple[int, Entry, float]]:
    best: list[tuple[int, Entry, float]] = []
    for number in sorted(scores, key=scores.__getitem__, reverse=True):
        if len(best) < limit and scores[number] > 0 and (entry := index.entry(number)):
            best.append((number, entry, scores[number]))
    return best
