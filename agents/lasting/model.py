"""A small linear model: how likely a sentence is to be worth keeping, and as which type.

`benchmarks/quality/train.py` rebuilds its weights from the sentences in `fixtures/quality/`.
"""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path

from .cues import DATA, Cue, fold, size
from .sentences import bare, masked

TYPES = ("user", "feedback", "project", "reference")
WEIGHTS = DATA / "weights.tsv"
"""A feature a line, sorted, with its weight for lasting and then for each type, in hundredths."""

_SHAPE = ("question", "for_now", "task", "order", "forbids", "general", "particular")
_MATTER = ("product", "trouble", "craft", "team", "self", "custom", "circumstance", "place")
_SIGNS = [Cue("signs", name) for name in (*_SHAPE, *_MATTER)]
_SHAPES = [
    (re.compile(r"@?https?://[!-~]+"), " URL "),
    (re.compile(r"`_+`|[\"“「]_+[\"”」]"), " LITERAL "),
    (re.compile(r"@[!-~]+|(?<![!-~])[!-~]{1,200}\.(?:[jt]sx?|py|mdc?|json|ya?ml|html|css|vue|java|go|rs)\b"), " FILE "),
    (re.compile(r"\d+"), " NUMBER "),
    (re.compile(r"['’]"), ""),
]
_TOKEN = re.compile(r"[A-Za-z]+|[^\W\d_]")


@dataclass(frozen=True)
class Guess:
    lasting: float
    """From 0 to 1. It ranks sentences; it is no true probability."""
    type: str


def features(sentence: str) -> dict[str, float]:
    """Words (characters in Chinese), the signs that the sentence shows, and pairs of each."""
    view = masked(bare(sentence))
    text = fold(view)
    for pattern, shape in _SHAPES:
        text = pattern.sub(shape, text)
    tokens = _TOKEN.findall(text)
    grams = dict.fromkeys([*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))])
    signs = [f"<{sign.name}>" for sign in _SIGNS if sign(view)]
    length = "<short>" if size(view) < 20 else "<long>"
    return (
        dict.fromkeys(grams, 3 / math.sqrt(len(grams) + 8))
        | dict.fromkeys([*signs, length, "<bias>"], 1.0)
        | dict.fromkeys(map("".join, combinations([*signs, length], 2)), 0.5)
    )


def guess(sentence: str) -> Guess:
    lasting, *types = totals(WEIGHTS, features(sentence))
    return Guess(chance(lasting), TYPES[types.index(max(types))])


def totals(file: Path, values: dict[str, float]) -> list[float]:
    """The weighted sum of the features, for each column of a weights file."""
    rows = [[value * int(weight) / 100 for weight in _weights(file, feature)] for feature, value in values.items()]
    return [sum(column) for column in zip(*filter(None, rows), strict=True)]


def chance(total: float) -> float:
    return (1 + math.tanh(total / 2)) / 2


def _weights(file: Path, feature: str) -> list[str]:
    """Bisecting the sorted file is quicker to start than building a table from it."""
    lines, key = _lines(file), feature + "\t"
    at = bisect_left(lines, key)
    return lines[at].removeprefix(key).split() if at < len(lines) and lines[at].startswith(key) else []


@cache
def _lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").splitlines()
