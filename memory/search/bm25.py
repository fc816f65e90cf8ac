"""BM25 over the index's weighted fields."""

import math
from itertools import pairwise

from .index import Index
from .query import Term, terms_in

WEIGHTS = {"word": 1.0, "mark": 2.0, "seam": 0.5, "character": 0.3, "grammar": 0.1}
PHRASE = 0.3
"""For two words that follow each other in a file as they do in the query."""
BEGINNING = 0.5
"""For a word that no file holds, such as auth, where it begins a longer one."""
MOST_TERMS, MOST_MATCHES = 32, 4000
"""The rarest terms come first, and the rest is left out once either is reached."""


def by_keyword(index: Index, query: str) -> dict[int, float]:
    """The score of each file that holds a word of the query. Grammar and single characters only add to a score."""
    terms, size = terms_in(index, query), index.size()
    finding = {"word", "mark", "seam"} if any(term.role in ("word", "mark") for term in terms) else set(WEIGHTS)
    holders = index.holders([term.stem for term in terms])
    terms.sort(key=lambda term: (term.role not in finding, holders.get(term.stem, 0)))
    unheld = [term for term in terms if term.stem not in holders and _may_begin(term)][:MOST_TERMS]
    held, matches = list[Term](), 0
    for term in [term for term in terms if term.stem in holders][:MOST_TERMS]:
        if (matches := matches + holders[term.stem]) <= MOST_MATCHES or (len(held) < 3 and term.role in finding):
            held.append(term)
    in_order = sorted((term for term in held if term.role == "word"), key=lambda term: term.place)
    asked = [
        *((f'"{term.stem}"*', BEGINNING, True) for term in unheld),
        *((f'"{term.stem}"', WEIGHTS[term.role], term.role in finding) for term in held),
        *((f'"{a.stem} {b.stem}"', PHRASE, False) for a, b in pairwise(in_order) if b.place == a.place + 1),
    ]
    scores: dict[int, float] = {}
    for match, weight, finds in asked:
        rows = index.scores(match)
        weight *= _correction(len(rows), size)
        for number, score in rows:
            if finds or number in scores:
                scores[number] = scores.get(number, 0) + weight * score
    return scores


def _may_begin(term: Term) -> bool:
    return term.role == "word" and len(term.stem) >= 4 and term.stem.isalpha()


def _correction(holders: int, size: int) -> float:
    """FTS5 gives no weight to a word that half of the files hold, as any does among two. This puts in Lucene's idf."""
    odds = (size - holders + 0.5) / (holders + 0.5)
    return math.log(1 + odds) / (math.log(odds) if odds > 1 else 1e-6)
