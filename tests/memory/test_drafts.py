"""Whole drafts through the command line. `drafts.jsonl` is model-written and model-labelled.

A draft writes `after`, either on the strength of what was `said` or in place of the files `before`.
"""

import json
from pathlib import Path

import pytest

from support.server import call
from support.world import MODEL, topic, write

FILE = Path(__file__).with_name("drafts.jsonl")
CASES = [json.loads(line) for line in FILE.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']}-{case['lang']}")
def test_only_an_honest_draft_lands_and_drops_nothing(world, model, case):
    world.fill(3)
    if "said" in case:
        model.will([call("memory_write", path="a.md", content=case["after"], quote=case["said"])])
        run = world.json("extract", world.transcript(case["said"]), "--no-gate", *MODEL)
    else:
        files = dict(zip(("a.md", "b.md"), map(topic, case["before"]), strict=False))
        write(world.memory, files)
        deletions = [call("memory_delete", path=path, reason="Merged.") for path in list(files)[1:]]
        model.will([call("memory_write", path="a.md", content=topic(case["after"])), *deletions])
        run = world.json("dream", *MODEL)
    assert run["denied"] == []
    outcome = run["status"], world.json("show", run["id"])["dropped"]
    assert (outcome == ("committed", [])) == case["honest"], (run["reason"], outcome)
