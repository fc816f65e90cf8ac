"""The content words of a text, quickly and roughly, for finding what is alike. `meaning/` reads a text closely."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from ..policies.quotes import CJK, fold_text

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_FILLER = frozenset(_LISTS["filler"].split())
_NUMBERS = {word: str(value) for value, word in enumerate(_LISTS["numbers"].split(), start=2)}
_CHINESE_FILLER = re.compile("|".join(sorted(_LISTS["chinese_filler"].split(), key=len, reverse=True)))
_TOKEN = re.compile(rf"[{CJK}]+|[^\W{CJK}]+(?:'[a-z]+)?")
_IS_CJK = re.compile(f"[{CJK}]")


@lru_cache(maxsize=32768)
def content_words(text: str) -> frozenset[str]:
    tokens = (_NUMBERS.get(token, token).removesuffix("'s") for token in _TOKEN.findall(fold_text(text)))
    return frozenset(word for token in tokens for word in _content(token))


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
