"""Rebuild the embedded driver's weights from the sentences in fixtures/quality/.

    uv run python benchmarks/quality/train.py

Six logistic regressions: whether a sentence lasts, one for each type, and whether it is marked as lasting. The
result is the same on every run.
"""

import json
import random
from collections import defaultdict
from pathlib import Path

from dreamward.agents.lasting import model, wording
from dreamward.agents.lasting.marks import read_mark

SENTENCES = Path(__file__).parents[2] / "fixtures" / "quality"
EPOCHS = 30
RATE = 0.2
DECAY = 0.015
SMALLEST = 12
"""A feature with no weight of this many hundredths is left out."""
SETTINGS = 3
"""How many statements each mark is set around."""
STRAYS = 8
"""How many sentences each everyday word is dropped into."""

Example = tuple[dict[str, float], bool]


def fit(examples: list[Example]) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    shuffler = random.Random(0)
    for epoch in range(EPOCHS):
        rate = RATE * (1 - epoch / EPOCHS)
        for values, label in sorted(examples, key=lambda _: shuffler.random()):
            total = sum(weights[feature] * value for feature, value in values.items())
            error = label - model.chance(total)
            for feature, value in values.items():
                weights[feature] += rate * (error * value - DECAY * weights[feature])
    return weights


def rows_of(pattern: str) -> list[dict[str, str]]:
    files = sorted(SENTENCES.glob(pattern))
    return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def lasting_heads() -> list[dict[str, float]]:
    labelled = [(model.features(row["text"]), row["label"]) for row in rows_of("sentences*.jsonl")]
    heads = [fit([(values, label != "none") for values, label in labelled])]
    return heads + [
        fit([(values, label == kind) for values, label in labelled if label != "none"]) for kind in model.TYPES
    ]


def wording_head() -> dict[str, float]:
    """Each mark is learnt alone and around statements.

    The counter-examples are near misses, unmarked sentences, and those with one stray word of a mark dropped in.
    """
    plain = [row for row in rows_of("sentences*.jsonl") if not read_mark(row["text"]).force]
    facts = [row for row in plain if row["label"] != "none"]
    texts = [(row["text"], False) for row in plain]
    chooser = random.Random(0)
    for row in rows_of("marks.jsonl"):
        if row["label"] == "none":
            texts += [(row["text"], False)] * SETTINGS
            continue
        fitting = [fact["text"].rstrip(".。") for fact in facts if fact["lang"] == row["lang"]]
        statements = [pick(fitting, chooser) for _ in range(SETTINGS)]
        texts += [(row["text"].replace("{}", statement), True) for statement in ["", *statements]]
    for word in wording.everyday_words():
        fitting = [row["text"] for row in plain if (row["lang"] == "en") == word.isascii()]
        texts += [(with_word(pick(fitting, chooser), word, chooser), False) for _ in range(STRAYS)]
    return fit([(values, label) for text, label in texts if (values := wording.features(text))])


def with_word(text: str, word: str, chooser: random.Random) -> str:
    parts = text.split() if word.isascii() else list(text)
    parts.insert(int(chooser.random() * (len(parts) + 1)), word)
    return (" " if word.isascii() else "").join(parts)


def pick(texts: list[str], chooser: random.Random) -> str:
    """Only `random()` gives the same sequence in every version of Python."""
    return texts[int(chooser.random() * len(texts))]


def as_text(heads: list[dict[str, float]]) -> str:
    table = {feature: [round(100 * head.get(feature, 0)) for head in heads] for feature in sorted(heads[0])}
    kept = {feature: row for feature, row in table.items() if max(map(abs, row)) >= SMALLEST}
    return "".join(f"{feature}\t{' '.join(map(str, row))}\n" for feature, row in kept.items())


def train() -> dict[Path, str]:
    """The text of each weights file."""
    return {model.WEIGHTS: as_text(lasting_heads()), wording.WEIGHTS: as_text([wording_head()])}


if __name__ == "__main__":
    for path, text in train().items():
        path.write_text(text, encoding="utf-8", newline="\n")
