"""BM25 over the index's weighted fields."""

from .index import Index
from .words import marks, pairs, runs, stems_of

MOST_TERMS = 48


def terms_in(index: Index, query: str) -> list[str]:
    words = [word for run in runs(query[:20_000]) for word in pairs(run)]
    stems = list(dict.fromkeys(stems_of(words).values()))[:900]
    grammar = {stem for (stem,) in index.database.execute("SELECT stem FROM lexicon WHERE class = 'grammar'")}
    holders = index.holders([*([stem for stem in stems if stem not in grammar] or stems), *marks(query)[:50]])
    return sorted(holders, key=holders.__getitem__)[:MOST_TERMS]
