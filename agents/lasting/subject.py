"""Whether two statements belong in one file. They may well be one fact in words that `same.py` cannot equate."""

from ...memory.meaning.flips import affirms, crosses, substitutes
from ...memory.meaning.lexicon import rivals_of
from ...memory.meaning.reading import Reading, read
from ...memory.meaning.word import EXACT, Word

MOST, LEAST = 0.65, 0.4
"""The share of its words that one must have in the other, and that the other must have in the first."""


def share_a_subject(a: str, b: str) -> bool:
    one, other = read(a), read(b)
    sides = ((one, other), (other, one))
    if substitutes(one, other) or crosses(one, other) or any(affirms(x, c) for x, y in sides for c in y.clauses):
        return False
    own = [[word for word in _telling(x) if word.share_in(y.gives) < 1] for x, y in sides]
    if all(any(word.kind in (*EXACT, "opener") for word in words) for words in own):
        return False
    if any(rivals_of(word.senses) & rival.senses for word in own[0] for rival in own[1]):
        return False
    shared = [sum(word.size * word.share_in(y.gives) for word in _telling(x)) for x, y in sides]
    shares = [part / (sum(word.size for word in _telling(x)) or 1) for part, (x, _) in zip(shared, sides, strict=True)]
    is_more_than_a_word = max(shared) >= 1.5 or (min(shares) >= 0.5 and max(shares) == 1)
    return is_more_than_a_word and max(shares) >= MOST and min(shares) >= LEAST


def _telling(text: Reading) -> list[Word]:
    return [word for word in text.words if word.is_specific]
