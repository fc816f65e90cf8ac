"""The content words of a text, quickly and roughly, for finding what is alike. `meaning/` reads a text closely."""

import re
import sys
import tomllib
from functools import lru_cache
from pathlib import Path

from ...policies.quotes import CJK, fold_text

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_FILLER = frozenset(_LISTS["filler"].split())
_NUMBERS = {word: str(value) for value, word in enumerate(_LISTS["numbers"].split(), start=2)}
_CHINESE_FILLER = re.compile("|".join(sorted(_LISTS["chinese_filler"].split(), key=len, reverse=True)))
_TOKEN = re.compile(rf"[^\W{CJK}]+(?:'[a-z]+)?")
_ASCII_TOKEN = re.compile(r"[a-z0-9_]+(?:'[a-z]+)?")
_CJK_RUN = re.compile(f"[{CJK}]+")
_ENDING = re.compile(r"(?<=...)(ations?|ments?|ings?|ed|ers?|ly|es|(?<!s)s)$")


@lru_cache(maxsize=32768)
def content_words(text: str) -> frozenset[str]:
    if text.isascii():
        return frozenset(filter(None, map(_word, _ASCII_TOKEN.findall(text.lower()))))
    text = fold_text(text)
    runs = _CHINESE_FILLER.sub(" ", " ".join(_CJK_RUN.findall(text))).split()
    pairs = [sys.intern(run[at : at + 2]) for run in runs for at in range(len(run) - 1 or 1)]
    return frozenset(filter(None, (*map(_word, _TOKEN.findall(text)), *pairs)))


@lru_cache(maxsize=32768)
def _word(token: str) -> str:
    """Empty for one that says nothing."""
    token = _NUMBERS.get(token, token).removesuffix("'s")
    if token in _FILLER or "'" in token or (len(token) < 2 and not token.isdigit()):
        return ""
    return _SYNONYMS.get(stem := _stem(token), stem)


def spellings(words: frozenset[str]) -> set[str]:
    """A text that has one of these content words holds one of these strings, once it is folded."""
    stems = words | {stem for stem, word in _SYNONYMS.items() if word in words}
    return {stem.removesuffix("y") for stem in stems} | {name for name in _NUMBERS if _word(name) in words}


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    word = _ENDING.sub("", f"{word[:-3]}y" if len(word) > 4 and word.endswith(("ies", "ied")) else word)
    word = word[:-1] if len(word) > 3 and word[-1] in "ey" else word
    return (word[:-1] if len(word) > 3 and word[-1] == word[-2] else word)[:6]


_SYNONYMS = {_stem(word): _stem(group.split()[0]) for group in _LISTS["synonyms"] for word in group.split()}
