"""The word lists in `data/`: what a word means, what it may be swapped for, and how much it says."""

import re
import tomllib
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

Senses = frozenset[str]
"""Two words mean the same when they share one: a stem, or the number of a line of synonyms."""

_IRREGULAR = {"production": "production", "container": "container", "manager": "manager", "staging": "staging"}


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    if "_" in word:
        return "_".join(map(stem, word.split("_")))
    word = word.removesuffix("'s")
    if not (word.isascii() and word.isalpha()):
        return word
    word = re.sub(r"(?<=..)(ies|ied|ier|ily|(?<=if)ications?)$", "y", word)
    word = re.sub(r"(?<=..[^su])s$|(?<=pr)s$", "", word)
    if word in _IRREGULAR:
        return word
    word = re.sub(r"(?<=....)(ation|ment|ness|ly|er|(?<=[ts])ion)$|(?<=...)(ing|(?<!e)ed)$", "", word)
    word = re.sub(r"(?<=....)(at|iz|is)e?$|(?<=...)e$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", word)


@lru_cache(maxsize=65536)
def senses(word: str) -> Senses:
    return frozenset({stem(word), *_synonyms().get(stem(word), ())})


def role_of(word: str) -> str:
    """The list of grammar.toml that has the word, or nothing."""
    return _roles().get(word, "")


def is_known(word: str) -> bool:
    return word in _roles() or stem(word) in _known()


@cache
def listed(name: str) -> frozenset[str]:
    """The stems in a list of vocabulary.toml."""
    return frozenset(map(stem, _table("vocabulary")[name].split()))


@cache
def class_of(name: str) -> Senses:
    """The senses of `weighty`, `settings` or `safeguards`."""
    return frozenset(sense for word in _table("topics")[name].split() for sense in _own_senses(word))


def is_surname(character: str) -> bool:
    return character in _table("vocabulary")["surnames"]


@lru_cache(maxsize=65536)
def rivals_of(word: Senses) -> Senses:
    rows = [row for row in _rivals() if any(word & member for member in row)]
    return frozenset(sense for row in rows for member in row if not word & member for sense in member)


def near(pool: Senses) -> Senses:
    """What comes up together with these words."""
    return frozenset(sense for topic in _topics() if topic & pool for sense in topic)


def _own_senses(word: str) -> Senses:
    """In a list, a word stands for the line of synonyms that it opens, and for no other."""
    return frozenset({stem(word), *_heads().get(stem(word), ())})


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("data") / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _roles() -> dict[str, str]:
    return {word: role for role, words in _table("grammar").items() for word in words.split()}


@cache
def _synonyms() -> dict[str, set[str]]:
    groups = defaultdict(set)
    for number, line in enumerate(_table("synonyms")["groups"].splitlines()):
        for word in line.split():
            groups[stem(word)].add(f"~{number}")
    return groups


@cache
def _heads() -> dict[str, set[str]]:
    lines = [line.split() for line in _table("synonyms")["groups"].splitlines()]
    heads = {
        stem(word): {f"~{n}"} for n, line in enumerate(lines) for word in line if len(_synonyms()[stem(word)]) == 1
    }
    return heads | {stem(line[0]): {f"~{n}"} for n, line in enumerate(lines)}


@cache
def _rivals() -> list[list[Senses]]:
    return [list(map(_own_senses, line.split())) for line in _table("synonyms")["rivals"].splitlines()]


@cache
def _topics() -> list[Senses]:
    paragraphs = _table("topics")["topics"].split("\n\n")
    return [frozenset(sense for word in text.split() for sense in _own_senses(word)) for text in paragraphs]


@cache
def _known() -> frozenset[str]:
    others = " ".join([_table("synonyms")["rivals"], *_table("topics").values()]).split()
    return frozenset({*_synonyms(), *map(stem, others)}) | listed("general") | listed("common") | listed("names")
