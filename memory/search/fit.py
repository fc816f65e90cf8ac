"""Which memories bear on a prompt. A ranking always has a first place; this also says when nothing fits.

A memory's score is the weight of the prompt's words that it holds. BM25 only nominates: its scale moves with the size
of the folder, so no threshold on it would serve both three memories and five thousand.
"""

import math

from .index import Entry, Index
from .prompt import TELLING, Prompt

ENOUGH, NEAR_THE_BEST = 0.47, 0.6
IN_BODY, SHORT_BODY, THINNING = 0.8, 20, 0.3
"""A word counts less outside the name and description, and less again in a body of more than so many terms."""
BY_KIN = 0.7
TOGETHER = 0.2
"""What two words add that stand together in both."""
CROWDED = 0.7
"""How much of its weight a word loses when every file of a large folder holds it."""
CHANCE = 0.007
"""A long prompt and a long memory share many words by chance. That is taken off, but not from the best word."""
WORDINESS = 0.2
"""The more a prompt says that a memory does not, the more of it must match."""
MOST_TERMS, MOST_MATCHES, CANDIDATES, STRETCHES = 24, 1200, 24, 8


def fitting(index: Index, text: str, with_journals: bool = False) -> list[Entry]:
    """Best first. An index never fits."""
    prompt = Prompt(index, text)
    holders = index.holders([*prompt.weights, *(other for others in prompt.kin.values() for other in others)])
    rarity = {stem: 1 - CROWDED * math.log(count, len(index.files) + 100) for stem, count in holders.items()}
    candidates = index.best_memories(_rarest(holders, prompt.weights), CANDIDATES, with_journals)
    journals = index.journals() if with_journals else set()
    scores = {n: (_best_stretch if n in journals else _score)(prompt, rarity, *index.terms_of(n)) for n in candidates}
    least = max(ENOUGH, NEAR_THE_BEST * max(scores.values(), default=0))
    numbers = sorted((number for number in scores if scores[number] >= least), key=lambda number: -scores[number])
    return list(filter(None, map(index.entry, numbers)))


def _score(prompt: Prompt, rarity: dict[str, float], head_terms: list[str], body_terms: list[str]) -> float:
    head, body = set(head_terms), set(body_terms)
    if prompt.is_routine and not head.issuperset(prompt.weights):
        return 0
    in_body = IN_BODY * min(1, (SHORT_BODY / (len(body) + 1)) ** THINNING)
    evidence, unmatched = [0.0], 0.0
    for stem, weight in prompt.weights.items():
        if stem in head or (stem in body and (weight > TELLING["general"] or stem.isdigit())):
            evidence.append(weight * rarity.get(stem, 0) * (1 if stem in head else in_body))
            continue
        akin = [other for other in prompt.kin.get(stem, ()) if other not in prompt.weights]
        present = [other for other in akin if other in head or other in body]
        shares = [rarity.get(other, 0) * (1 if other in head else in_body / 2) for other in present]
        evidence.append(weight * (1 - math.prod(1 - BY_KIN * share for share in shares)))
        if not any(shares):
            unmatched += weight
    in_head, in_text = _near_each_other(head_terms), _near_each_other(body_terms[:1000])
    for pair in prompt.neighbours & (in_head | in_text):
        evidence.append(TOGETHER * max(rarity.get(stem, 0) for stem in pair) * (1 if pair in in_head else in_body))
    by_chance = CHANCE * len(prompt.weights) * math.sqrt(len(head | body))
    return float(max(math.fsum(evidence) - by_chance, *evidence) / (1 + unmatched) ** WORDINESS)


def _best_stretch(prompt: Prompt, rarity: dict[str, float], _: list[str], terms: list[str]) -> float:
    """A journal is many short texts, and fits as well as the best of them."""
    places = [at for at, term in enumerate(terms) if term in prompt.weights]
    starts = sorted(places, key=lambda at: -prompt.weights[terms[at]] * rarity.get(terms[at], 0))[:STRETCHES]
    stretches = (terms[max(at - SHORT_BODY // 2, 0) : at + SHORT_BODY // 2] for at in starts)
    return max((_score(prompt, rarity, [], stretch) for stretch in stretches), default=0)


def _near_each_other(terms: list[str]) -> set[tuple[str, str]]:
    return {pair for gap in (1, 2) for pair in zip(terms, terms[gap:], strict=False)}


def _rarest(holders: dict[str, int], weights: dict[str, float]) -> list[str]:
    """The terms to look for. Ranking all the files that hold a common word would take too long."""
    chosen, matches = list[str](), 0
    for stem in sorted(holders, key=lambda stem: holders[stem] / weights.get(stem, BY_KIN) ** 2)[:MOST_TERMS]:
        if (matches := matches + holders[stem]) <= MOST_MATCHES:
            chosen.append(stem)
    return chosen
