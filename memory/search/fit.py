"""Which memories bear on a prompt. A ranking always has a first place; this also says when nothing fits."""

import math
import re

from .index import Entry, Index
from .query import Term, terms_in

TELLING = {"talk": 0.0, "general": 0.2, "everyday": 0.55, "": 1.0}
"""How much a word of each class of the lexicon says about the subject."""
UNLISTED_PAIR, SEAM, LONE_CHARACTER, NUMBER = 0.7, 0.2, 0.3, 0.2
IN_BODY, BY_KIN, PASTED = 0.6, 0.7, 0.35
"""A word counts less outside a memory's name and description, by way of another word, and in pasted output."""
WORDINESS = 0.25
"""The more a prompt says that a memory does not, the more of it must match."""
ENOUGH, NEAR_THE_BEST = 0.55, 0.6
MOST_TERMS, MOST_MATCHES, CANDIDATES = 24, 1200, 24

_OUTPUT = re.compile(
    r"\s*(?:at \S+.*[:(]|File \"|Traceback|\[?\d+[-:/.]\d\d?[-:/.]\d|\[?(?:ERR|WARN|INFO|DEBUG|FAIL|PASS|FATAL|TRACE)"
    r"|\S+:\d+[: ]|\S*(?:Error|Exception|error|warning|fatal)\S*:|npm [A-Zew]|[-=+@$>#|^]{3}|\$ |E  |\S+ \S*\.\.\.)|\s{4}|\t"
)


def fitting(index: Index, prompt: str) -> list[Entry]:
    """Best first. Journals and indexes never fit."""
    typed, pasted = _typed_and_pasted(prompt)
    terms = terms_in(index, typed)
    said = {term.stem for term in terms}
    quoted = [term for term in terms_in(index, pasted) if term.stem not in said] if pasted else []
    stems = [term.stem for term in terms + quoted]
    known = {row[0]: row[1:] for row in index.rows("SELECT stem, class, kin FROM lexicon WHERE stem", stems)}
    weights = _weights(terms, known) | {stem: PASTED * weight for stem, weight in _weights(quoted, known).items()}
    kin = {stem: known[stem][1].split() for stem in weights if stem in known and stem in said}
    holders = index.holders([*weights, *(other for others in kin.values() for other in others)])
    rarity = {stem: 1 - math.log(count) / math.log(len(index.files) + 100) / 2 for stem, count in holders.items()}
    mass = sum(weights.values())
    scored = []
    for number in index.best(_rarest(holders, weights), CANDIDATES):
        head, body = index.terms_of(number)
        in_body = IN_BODY * min(1, (80 / (len(body) + 1)) ** 0.3)
        held = {stem: rare * (1 if stem in head else in_body * (stem in body)) for stem, rare in rarity.items()}
        evidence, matched = 0.0, 0.0
        for stem, weight in weights.items():
            akin = [BY_KIN * held.get(other, 0) for other in kin.get(stem, ()) if other not in weights]
            if share := max([held.get(stem, 0), *akin]):
                evidence, matched = evidence + weight * share, matched + weight
        scored.append((evidence / (1 + mass - matched) ** WORDINESS, number))
    found = [(score, index.entry(number)) for score, number in sorted(scored, reverse=True) if score >= ENOUGH]
    memories = [(score, entry) for score, entry in found if entry and entry.kind == "memory"]
    return [entry for score, entry in memories if score >= NEAR_THE_BEST * memories[0][0]]


def _typed_and_pasted(prompt: str) -> tuple[str, str]:
    typed: list[str] = []
    pasted: list[str] = []
    is_fenced = False
    for line in (prompt if len(prompt) < 8000 else f"{prompt[:4000]}\n{prompt[-4000:]}").splitlines():
        is_fenced ^= line.lstrip().startswith("```")
        (pasted if is_fenced or _OUTPUT.match(line[:200]) else typed).append(line)
    return "\n".join(typed), "\n".join(pasted)


def _weights(terms: list[Term], known: dict[str, tuple[str, str]]) -> dict[str, float]:
    weights = {term.stem: _weight(term, known) for term in terms}
    return {stem: weight for stem, weight in weights.items() if weight}


def _weight(term: Term, known: dict[str, tuple[str, str]]) -> float:
    stem = term.stem
    if term.role in ("grammar", "character"):
        return 0
    if stem in known:
        return TELLING[known[stem][0]]
    if stem[0] >= "\u0e00":
        return SEAM if term.role == "seam" else LONE_CHARACTER if len(stem) == 1 else UNLISTED_PAIR
    return NUMBER if len(stem) < (4 if stem.isdigit() else 2) else 1


def _rarest(holders: dict[str, int], weights: dict[str, float]) -> list[str]:
    """The terms to look for. Ranking all the files that hold a common word would take too long."""
    chosen, matches = list[str](), 0
    for stem in sorted(holders, key=lambda stem: holders[stem] / weights.get(stem, BY_KIN) ** 2)[:MOST_TERMS]:
        if (matches := matches + holders[stem]) <= MOST_MATCHES:
            chosen.append(stem)
    return chosen
