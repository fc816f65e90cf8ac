"""Floors on the cases that the rules are tuned on. The test splits are left to the benchmark."""

import json
import runpy
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean

import pytest

ROOT = Path(__file__).parents[3]


@cache
def shares(name: str) -> dict[str, float]:
    scorer = runpy.run_path(str(ROOT / "benchmarks/quality/lasting.py"))
    outcomes = defaultdict(list)
    for line in (ROOT / "fixtures/quality" / name).read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        for measure, outcome in scorer["score_turn" if "messages" in case else "score_pair"](case):
            outcomes[measure].append(outcome)
    return {measure: mean(values) for measure, values in outcomes.items()}


@pytest.mark.parametrize(("name", "measure", "least", "most"), [
    ("turns.jsonl",     "facts: saved",                 0.50, 1),
    ("turns.jsonl",     "facts: saved or suggested",    0.90, 1),
    ("turns.jsonl",     "empty: saved",                 0,    0),
    ("turns.jsonl",     "leaks",                        0,    0),
    ("turns.jsonl",     "gate: facts passed",           0.95, 1),
    ("turns.jsonl",     "gate: empty skipped",          0.40, 1),
    ("turns-dev.jsonl", "marked facts: saved",          0.97, 1),
    ("turns-dev.jsonl", "empty: saved",                 0,    0.04),
    ("turns-dev.jsonl", "leaks",                        0,    0),
    ("pairs-dev.jsonl", "same: recognised",             0.90, 1),
    ("pairs-dev.jsonl", "changed: recognised",          0.90, 1),
    ("pairs-dev.jsonl", "distinct: merged or replaced", 0,    0),
])  # fmt: skip
def test_floors(name: str, measure: str, least: float, most: float) -> None:
    assert least <= shares(name)[measure] <= most


def test_the_shipped_weights_are_what_the_script_builds() -> None:
    built = runpy.run_path(str(ROOT / "benchmarks/quality/train.py"))["train"]()
    stale = [path.name for path, text in built.items() if text != path.read_text(encoding="utf-8")]
    assert stale == [], "Run benchmarks/quality/train.py"
