"""One word of a statement, or one value or literal in it."""

from dataclasses import dataclass
from typing import Literal

from .lexicon import Senses

Kind = Literal["grammar", "general", "common", "rare", "opener", "name", "value", "date", "path", "address", "flag"]
"""An `opener` is a rare word that has its capital from opening a sentence, and may well be a name."""

EXACT = ("name", "value", "date", "path", "address", "flag")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    kind: Kind
    senses: Senses
    """Another text has this word if it gives one of these."""
    gives: Senses
    loosely: Senses = frozenset()
    """What else may be its source: "80" for "80 columns", or "tomorrow" for a date."""
    role: str = ""
    """Its list in grammar.toml."""
    in_code: bool = False

    @property
    def size(self) -> float:
        """A Chinese character on its own is half a word."""
        return 0.5 if len(self.text) == 1 else 1

    @property
    def weight(self) -> float:
        """A word that says nothing specific counts half."""
        return self.size if self.is_specific else self.size / 2

    @property
    def is_specific(self) -> bool:
        return self.kind not in ("grammar", "general")

    def share_in(self, pool: Senses) -> float:
        """How much of it the pool has. Chinese words that share characters are akin."""
        if not self.senses.isdisjoint(pool):
            return 1
        if self.text.isascii():
            return 0
        share = sum(character in pool for character in self.text) / len(self.text)
        return share if self.kind not in EXACT else share == 1
