"""A statement reduced to the ideas it is for and against, so that two wordings can be compared."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from .cues import has_cjk, table, words

_LONGEST = 600
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(because|since|otherwise|so that)\b.*|(因为|不然|否则|免得).*", ""),
        (r"\b(?:never|don't|dont|do not) ([^,.;]{1,60}) (?:without|until|unless) ([^,.;]{1,60})", r"\2 before \1"),
        (r"\bbefore ([^,.;]{1,40}), ([^,.;]{1,60})", r"\2 before \1"),
        (r"\b(?:switch|mov|migrat|chang)\w{1,3} (?:away )?from (\S{1,40}) to\b", r", not \1,"),
        (r"\breplace (\S{1,40}) with\b", r", not \1,"),
        (r"从(\S{1,20}?)[改换迁切][成到为]", r"，不用\1，"),
        (r"([^,.;]{1,80}) (?:is|are) (?:banned|forbidden|prohibited|not allowed|off.limits)", r"not \1"),
        (r"\bno (?:longer|more) than\b|不能?超过", " under "),
        (r"\b(prefer\w{0,3} [^,.;]{1,40}) (?:over|to)(?= \S+$)", r"\1 over"),
        (r"\b(?:instead of|rather than|over(?= \D)|and not|but not|and never)\b|而不是|代替|替代", ", not "),
        (r"\b(?:no exceptions|don't forget|not ever)\b|别忘了|不要忘记", " "),
    )
]
_CLAUSE = re.compile(r"[,;!?，。；！？—]|[.:](?!\S)|\s-\s|\bbut\b")
_NEGATION = re.compile(
    r"\b(?:not?|never|\w{2,6}n't|dont|cannot|avoid|stop|quit|hate|dislike)\b(?: longer)?"
    r"|不[要用能许准得]?|(?<![区识类级特分])别|禁止|严禁|避免|讨厌"
)
_TOKEN = re.compile(r"https?://[!-~]+|[a-z\d](?:[a-z\d_'+#]|[./:@-](?=[a-z\d]))*|[^\W\da-z_]+")
_SUFFIX = re.compile(r"(?:(?<=\w{3})(?:ing|ed|(?<![su])s))$")


@dataclass(frozen=True)
class Terms:
    clauses: tuple[tuple[str, ...], ...]
    """The ideas of each clause, in order."""
    wanted: frozenset[str]
    unwanted: frozenset[str]
    every: frozenset[str]


@dataclass(frozen=True)
class Rivals:
    one_of: frozenset[str]
    about: frozenset[str]


@lru_cache(maxsize=16_384)
def terms(statement: str) -> Terms:
    text = statement[:_LONGEST].lower().replace("’", "'")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text) or text
    clauses, wanted, unwanted = [], set[str](), set[str]()
    for clause in _CLAUSE.split(text):
        head, *denied = _NEGATION.split(clause)
        ideas, against = _ideas(head), _ideas(" ".join(denied))
        if denied and len(ideas) == 1 == len(against) and rivals_of(ideas[0]) and rivals_of(against[0]):
            clauses += [ideas, against]  # "tabs not spaces"
            wanted.update(ideas)
            unwanted.update(against)
        elif ideas or against:
            clauses.append(ideas + against)
            (unwanted if denied else wanted).update(ideas + against)
    return Terms(tuple(clauses), frozenset(wanted), frozenset(unwanted - wanted), frozenset(wanted | unwanted))


def rivals_of(term: str) -> Rivals | None:
    return _rivals().get(term)


def _ideas(text: str) -> tuple[str, ...]:
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        if has_cjk(token):
            tokens += _segments(token)
        else:
            tokens += token.split("-") if token.replace("-", "").isalpha() else [token]
    stems, synonyms = [_stem(token) for token in tokens], _synonyms()
    ideas, at = [], 0
    while at < len(stems):
        length = next((n for n in (3, 2) if at + n <= len(stems) and "_".join(stems[at : at + n]) in synonyms), 1)
        key = "_".join(stems[at : at + length])
        if key in synonyms or key not in _light():
            ideas.append(synonyms.get(key, key))
        at += length
    return tuple(dict.fromkeys(ideas))


def _segments(run: str) -> list[str]:
    """The known words of a run of Chinese, longest first, and the stretches between them."""
    segments, unknown, at = [], "", 0
    while at < len(run):
        word = next((w for n in range(5, 0, -1) if (w := run[at : at + n]) in _synonyms() or w in _light()), "")
        if word:
            segments += [unknown, word]
        unknown = "" if word else unknown + run[at]
        at += len(word) or 1
    return [segment for segment in [*segments, unknown] if segment]


def _stem(word: str) -> str:
    word = word.removesuffix("'s")
    if not (word.isascii() and word.isalpha()):
        return word.rstrip("./")
    word = _SUFFIX.sub("", word.removesuffix("ies") + "y" if word.endswith("ies") else word)
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _key(phrase: str) -> str:
    return "_".join(map(_stem, phrase.split("_")))


@cache
def _light() -> frozenset[str]:
    return frozenset(map(_key, words("terms", "light") | words("terms", "light_zh")))


@cache
def _synonyms() -> dict[str, str]:
    lines = [line.split() for line in table("terms")["synonyms"].splitlines()]
    return {_key(word): _key(line[0]) for line in lines for word in line}


@cache
def _rivals() -> dict[str, Rivals]:
    rows = [[frozenset(map(_key, row[key].split())) for key in ("one_of", "about")] for row in table("terms")["rivals"]]
    return {member: Rivals(one_of, about) for one_of, about in rows for member in one_of}
