"""The part of a large folder that is worth reading closely, going by the words of the raw text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from heapq import nsmallest
from itertools import chain

from ...policies.writes import kind_of
from ..format.lines import plain
from ..format.links import USUAL_ENTRY
from .words import content_words, spellings

SMALL = 200
"""A folder of up to so many files is read whole."""
NEAR = 20
"""So many files and index entries are kept for each text."""

_MAY_HIDE = ("<", "~", "-->", "```")
_NONE = frozenset[str]()


def ranked(words: Mapping[str, frozenset[str]], text: str, limit: int, by_size: bool = True) -> list[str]:
    """The keys that share most with the text, rare words first. Without `by_size`, length only breaks ties."""
    wanted = content_words(text)
    shared = {key: wanted & its for key, its in words.items() if its and not wanted.isdisjoint(its)}
    holders = Counter(chain.from_iterable(shared.values()))
    weights = {word: math.log(1 + len(words) / count) for word, count in holders.items()}

    def rank(key: str) -> tuple[float, int, str]:
        score, size = math.fsum(map(weights.__getitem__, shared[key])), len(words[key])
        return -score / (math.log(8 + size) if by_size else 1), size, key

    return nsmallest(limit, shared, key=rank)


def words_of(texts: Mapping[str, str], sought: str) -> dict[str, frozenset[str]]:
    """Those of each text, but none if it cannot share any with `sought`."""
    needles = spellings(content_words(sought))

    def may_share(text: str) -> bool:
        return any(map(unicodedata.normalize("NFKC", text).casefold().__contains__, needles))

    return {key: content_words(text) if may_share(text) else _NONE for key, text in texts.items()}


def with_names(files: Mapping[str, str]) -> dict[str, str]:
    return {path: f"{path[:-3].replace('_', ' ')}\n{text}" for path, text in files.items()}


def bearing_on(
    texts: Collection[str], before: Mapping[str, str], after: Mapping[str, str], keep: Iterable[str] = ()
) -> tuple[Mapping[str, str], Mapping[str, str]]:
    """A folder before and after a change, without the unchanged files and entries that are far from all the texts.

    The review looks here for what would excuse a change: an heir, or a source. Without one, the run is held.
    """
    if len(before) <= SMALL:
        return before, after
    indexes = [path for path in before if kind_of(path) == "index"]
    old, new = ({line for path in indexes for line in _entries(files.get(path, ""))} for files in (before, after))
    sought = {*texts, *(new - old)}  # an entry that repeats another's words is not new text
    if len(sought) * NEAR > len(before):
        return before, after
    same = {path: text for path, text in before.items() if after.get(path) == text and path not in indexes}
    far_files = _far(with_names(same), sought).difference(keep)
    far_lines = _far({line: line for line in old & new}, sought)

    def near(files: Mapping[str, str]) -> dict[str, str]:
        return {
            path: _without(text, far_lines) if path in indexes else text
            for path, text in files.items()
            if path not in far_files
        }

    return near(before), near(after)


def _far(texts: Mapping[str, str], sought: Collection[str]) -> set[str]:
    words = words_of(texts, "\n".join(sought))
    return words.keys() - {key for text in sought for key in ranked(words, text, NEAR, by_size=False)}


def _entries(index: str) -> list[str]:
    """Those that can be left out with no effect on how the other lines read."""
    return [line for line in USUAL_ENTRY.findall(plain(index)) if not any(map(line.__contains__, _MAY_HIDE))]


def _without(index: str, lines: Collection[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join("" if line in lines else line for line in plain(index).split("\n")))
