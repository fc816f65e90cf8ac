"""What a statement says, reduced to what code can compare: its content words, and the anchors that must not change."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..policies.quotes import CJK, fold_text

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_FILLER = frozenset(_LISTS["filler"].split())
_NUMBERS = {word: str(value) for value, word in enumerate(_LISTS["numbers"].split(), start=2)}
_CHINESE_FILLER = re.compile("|".join(sorted(_LISTS["chinese_filler"].split(), key=len, reverse=True)))
_NEGATION = re.compile(_LISTS["negation"], re.VERBOSE)
_TOKEN = re.compile(rf"[{CJK}]+|[^\W{CJK}]+(?:'[a-z]+)?")
_PATH = re.compile(
    r"(?<![\w/.~-])(?:[a-z]+://[!-~]+|[\w.~@-]*(?:/[\w.@-]+)+|[\w-]+(?:[._@][a-z][\w-]+)+|--[\w-]+)", re.A
)
_NAME = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]*[A-Z][A-Za-z0-9]*")
_IS_CJK = re.compile(f"[{CJK}]")

DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?|\d{4}年\d{1,2}月(?:\d{1,2}[日号])?")
RELATIVE_DATE = re.compile(_LISTS["relative_date"], re.VERBOSE | re.IGNORECASE)


@dataclass(frozen=True)
class Gist:
    words: frozenset[str]
    anchors: frozenset[str]
    """Numbers, names, paths and addresses."""
    everything: frozenset[str]
    """Every word, number and path, against which another statement's anchors are looked up."""
    negated: bool

    def __or__(self, other: "Gist") -> "Gist":
        return Gist(
            self.words | other.words,
            self.anchors | other.anchors,
            self.everything | other.everything,
            self.negated or other.negated,
        )


@lru_cache(maxsize=32768)
def gist(text: str) -> Gist:
    folded = fold_text(text)
    tokens = [_NUMBERS.get(token, token).removesuffix("'s") for token in _TOKEN.findall(folded)]
    paths = {path.rstrip(".,;:)`'\"*") for path in _PATH.findall(folded) if not re.fullmatch(r"[a-z]+/[a-z]+", path)}
    numbers = {*re.findall(r"\d+(?:\.\d+)*", DATE.sub(" ", folded)), *DATE.findall(folded)}
    numbers |= {_NUMBERS[token] for token in _TOKEN.findall(folded) if token in _NUMBERS}
    words = frozenset(word for token in tokens for word in _content(token))
    anchors = frozenset(paths | numbers | _names(text))
    return Gist(words, anchors, frozenset(tokens) | paths | numbers, bool(_NEGATION.search(folded)))


def _names(text: str) -> set[str]:
    """Capitalised words that do not just open a sentence, and Latin words among Chinese ones."""
    if len(_IS_CJK.findall(text)) > 3:
        return {word.lower() for word in re.findall(r"[A-Za-z][A-Za-z0-9]+", text)} - _FILLER
    names = set()
    for found in _NAME.finditer(text):
        opens = not re.search(r"[\w,)`]$", text[max(found.start() - 6, 0) : found.start()].rstrip(" *_\"'("))
        if len(found[0]) > 1 and not (opens and found[0].istitle()):
            names.add(found[0])
    return {name.lower() for name in names if name.lower() not in _FILLER or name in ("US", "IT")}


def _content(token: str) -> list[str]:
    if _IS_CJK.match(token):
        runs = _CHINESE_FILLER.sub(" ", token).split()
        return [run[i : i + 2] for run in runs for i in range(max(len(run) - 1, 1))]
    if token in _FILLER or "'" in token or (len(token) < 2 and not token.isdigit()):
        return []
    return [_SYNONYMS.get(stem := _stem(token), stem)]


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    word = re.sub(r"(?<=..)(ies|ied)$", "y", word)
    word = re.sub(r"(?<=...)(ations?|ments?|ings?|ed|ers?|ly|es|(?<!s)s)$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", re.sub(r"(?<=...)[ey]$", "", word))[:6]


_SYNONYMS = {_stem(word): _stem(group.split()[0]) for group in _LISTS["synonyms"] for word in group.split()}
