"""Finding the memories that share words with a text. Similarity nominates, and never decides."""

import math
from collections import defaultdict
from collections.abc import Mapping

from ..format.topic import parse
from .shortlist import SMALL, ranked, with_names, words_of
from .words import content_words

COMMON = 200
"""A word in more texts than this says little, and following it would make a whole-folder pass quadratic."""


class Similar:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._holders: dict[str, list[str]] = defaultdict(list)
        self._sizes = {}
        for key, text in texts.items():
            words = content_words(text)
            self._sizes[key] = len(words)
            for word in words:
                self._holders[word].append(key)

    @classmethod
    def of_files(cls, files: Mapping[str, str]) -> "Similar":
        return cls({path: searchable(path, text) for path, text in files.items()})

    def to(self, text: str, limit: int) -> list[str]:
        """The keys of the nearest texts, best first."""
        held = sorted((self._holders[word] for word in sorted(content_words(text)) if word in self._holders), key=len)
        scores: dict[str, float] = defaultdict(float)
        for holders in [holders for holders in held if len(holders) <= COMMON][:60] or [h[:COMMON] for h in held[:1]]:
            weight = math.log(1 + len(self._sizes) / len(holders))
            for key in holders:
                scores[key] += weight
        return sorted(scores, key=lambda key: (-scores[key] / math.log(8 + self._sizes[key]), key))[:limit]


def nearest_files(files: Mapping[str, str], text: str, limit: int) -> list[str]:
    """For one text, best first. A large folder is not parsed for that."""
    if len(files) <= SMALL:
        return Similar.of_files(files).to(text, limit)
    return ranked(words_of(with_names(files), text), text, limit)


def searchable(path: str, text: str) -> str:
    topic = parse(text)
    return f"{path[:-3].replace('_', ' ')}\n{topic.get('description')}\n{topic.body}"
