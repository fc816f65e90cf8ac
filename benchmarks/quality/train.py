"""Rebuild the embedded driver's weights from the sentences in fixtures/quality/.

    uv run python benchmarks/quality/train.py

Five logistic regressions over the same features: lasting or not, and one for each type. The result is the
same on every run.
"""

import json
import math
import random
from collections import defaultdict
from pathlib import Path

from dreamward.agents.lasting.model import TYPES, WEIGHTS, features

SENTENCES = Path(__file__).parents[2] / "fixtures" / "quality"
EPOCHS = 30
RATE = 0.2
DECAY = 0.015
SMALLEST = 12
"""A feature with no weight of this many hundredths is left out."""

Example = tuple[dict[str, float], bool]


def fit(examples: list[Example]) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    shuffler = random.Random(0)
    for epoch in range(EPOCHS):
        rate = RATE * (1 - epoch / EPOCHS)
        for values, label in sorted(examples, key=lambda _: shuffler.random()):
            total = sum(weights[feature] * value for feature, value in values.items())
            error = label - (1 + math.tanh(total / 2)) / 2
            for feature, value in values.items():
                weights[feature] += rate * (error * value - DECAY * weights[feature])
    return weights


def train() -> str:
    """The text of the weights file."""
    files = sorted(SENTENCES.glob("sentences*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    labelled = [(features(row["text"]), row["label"]) for row in rows]
    heads = [fit([(values, label != "none") for values, label in labelled])]
    heads += [fit([(values, label == kind) for values, label in labelled if label != "none"]) for kind in TYPES]
    table = {feature: [round(100 * head.get(feature, 0)) for head in heads] for feature in sorted(heads[0])}
    kept = {feature: row for feature, row in table.items() if max(map(abs, row)) >= SMALLEST}
    return "".join(f"{feature}\t{' '.join(map(str, row))}\n" for feature, row in kept.items())


if __name__ == "__main__":
    WEIGHTS.write_text(train(), encoding="utf-8", newline="\n")
