"""A statement reduced to the ideas it is for and against, so that two wordings can be compared."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from .cues import has_cjk, table, words

_LONGEST = 2000
_CLAUSE = re.compile(r"[,;!?，。；！？—]|[.:](?!\S)|\s-\s|\bbut\b")
_NEGATION = re.compile(
    r"\b(?:not?|never|\w{2,6}n't|dont|cannot|avoid|stop|quit|hate|dislike)\b(?: longer)?"
    r"|不[要用能许准得]?|(?<![区识类级特分])别|禁止|严禁|避免|讨厌"
)
_TOKEN = re.compile(r"https?://[!-~]+|[a-z\d](?:[a-z\d_'+#]|[./:@-](?=[a-z\d]))*|[^\W\da-z_]+")
_SUFFIX = re.compile(r"(?:(?<=\w{3})(?:ing|ed|(?<![su])s))$")


@dataclass(frozen=True)
class Clause:
    ideas: tuple[str, ...]
    denies: bool


@dataclass(frozen=True)
class Terms:
    clauses: tuple[Clause, ...]
    wanted: frozenset[str]
    unwanted: frozenset[str]
    every: frozenset[str]


@dataclass(frozen=True)
class Rivals:
    one_of: frozenset[str]
    about: frozenset[str]
    """What goes without saying: that pnpm is about dependencies, or tabs about indentation."""


@lru_cache(maxsize=16_384)
def terms(statement: str) -> Terms:
    text = statement[:_LONGEST].lower().replace("’", "'")
    for pattern, replacement in _rewrites(text.isascii()):
        text = pattern.sub(replacement, text) or text
    clauses = [clause for part in _CLAUSE.split(text) for clause in _clauses(part) if clause.ideas]
    wanted = frozenset(idea for clause in clauses if not clause.denies for idea in clause.ideas)
    every = frozenset(idea for clause in clauses for idea in clause.ideas)
    return Terms(tuple(clauses), wanted, every - wanted, every)


def rivals_of(idea: str) -> Rivals | None:
    return _rivals().get(idea)


def is_known(idea: str) -> bool:
    """Whether the vocabulary has it, which makes it too weighty to be a mere turn of phrase."""
    return idea in _synonyms() or idea in _rivals()


@cache
def ideas_in(name: str) -> frozenset[str]:
    """A word list of the vocabulary, stemmed."""
    return frozenset(map(_key, words("terms", name)))


def _clauses(text: str) -> list[Clause]:
    head, *denied = _NEGATION.split(text)
    ideas, against = _ideas(head), _ideas(" ".join(denied))
    if len(denied) > 1 and all(map(_ideas, denied)):
        return [Clause((*ideas, *against, "not+not"), denies=True)]  # too involved to equal anything plainer
    if any(rivals_of(idea) == rivals_of(other) is not None for idea in ideas for other in against):
        return [Clause(ideas, denies=False), Clause(against, denies=True)]  # "tabs not spaces"
    return [Clause(ideas + against, denies=bool(denied))]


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
        if key in synonyms or key not in ideas_in("light"):
            ideas.append(synonyms.get(key, key))
        at += length
    return tuple(dict.fromkeys(ideas))


def _segments(run: str) -> list[str]:
    """The known words of a run of Chinese, longest first, and the stretches between them."""
    segments, unknown, at = [], "", 0
    while at < len(run):
        word = next(
            (w for n in range(5, 0, -1) if (w := run[at : at + n]) in _synonyms() or w in ideas_in("light")), ""
        )
        if word:
            segments += [unknown, word]
        unknown = "" if word else unknown + run[at]
        at += len(word) or 1
    return [segment for segment in [*segments, unknown] if segment]


def _stem(word: str) -> str:
    word = word.removesuffix("'s")
    if not (word.isascii() and word.isalpha()):
        return word.rstrip("./,)")
    word = _SUFFIX.sub("", word.removesuffix("ies") + "y" if word.endswith("ies") else word)
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1] not in "ls" else word


def _key(phrase: str) -> str:
    return "_".join(map(_stem, phrase.split("_")))


@cache
def _rewrites(only_english: bool) -> list[tuple[re.Pattern[str], str]]:
    rows = table("terms")["rewrites"]
    return [(re.compile(pattern), result) for pattern, result in rows if pattern.isascii() or not only_english]


@cache
def _synonyms() -> dict[str, str]:
    lines = [line.split() for line in table("terms")["synonyms"].splitlines()]
    return {_key(word): _key(line[0]) for line in lines for word in line}


@cache
def _rivals() -> dict[str, Rivals]:
    rows = [[frozenset(map(_key, row[key].split())) for key in ("one_of", "about")] for row in table("terms")["rivals"]]
    return {member: Rivals(one_of, about) for one_of, about in rows for member in one_of}
