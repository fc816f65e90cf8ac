import json
import random
import time
from pathlib import Path

import pytest

from support.world import topic, tree, write

DOUBTFUL = "small commits are easier for me to review"

FACTS = [
    (
        "From now on always use pnpm, never npm.",
        "Remember: we use pnpm here, not npm.",
        "Going forward, use pnpm instead of npm.",
    ),
    (
        "Never push directly to main.",
        "From now on, don't push to main directly.",
        "Remember to never push straight to main.",
    ),
    (
        "Always write commit messages in English.",
        "From now on commit messages must be in English.",
        "Remember that I want commit messages written in English.",
    ),
    (
        "Remember that staging runs on port 8443.",
        "For future reference, the staging port is 8443.",
        "Keep in mind for later that staging is on port 8443.",
    ),
    (
        "Always run the linter before committing.",
        "From now on, run the linter before each commit.",
        "Remember to run the linter before you commit, every time.",
    ),
    (
        "Remember that I am colour-blind.",
        "Keep in mind for the future that I'm colour-blind.",
        "Please remember: I am colour-blind.",
    ),
    ("From now on use tabs for indentation.", "Always indent with tabs.", "Remember, indentation is always tabs."),
    (
        "Remember that bugs are tracked in Linear.",
        "For future reference, we track bugs in Linear.",
        "Remember: all bugs go into Linear.",
    ),
    ("以后注释都用中文写。", "记住，注释一律用中文。", "从现在开始，代码注释都要用中文写。"),
    ("记住，周五不要发版。", "以后周五都不要发版。", "请记住：不要在周五发版。"),
]
CHATTER = [
    "run the tests",
    "thanks!",
    "why does {}.py fail?",
    "rename {} to helper",
    "fix the bug in {}",
    "把 {} 改一下",
    "ok, go on",
]


TERMS = ("pnpm", "main", "English", "8443", "linter", "blind", "tabs", "Linear", "注释", "周五")
FREER = [json.loads(line) for line in (Path(__file__).parent / "lasting/repeats.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("facts", [
    [{"term": term, "wordings": wordings} for term, wordings in zip(TERMS, FACTS, strict=True)], FREER[:10], FREER[10:],
])  # fmt: skip
def test_a_replay_of_500_turns_leaves_a_memory_for_each_fact(world, facts):
    chance = random.Random(7)
    turns = [wording for fact in facts for wording in fact["wordings"] * 2]
    turns += [chance.choice(CHATTER).format(f"mod{n}") for n in range(500 - len(turns))]
    chance.shuffle(turns)
    for start in range(0, 500, 10):
        world.json("extract", world.transcript(*turns[start : start + 10]))
    kept = "".join(world.topics().values())
    assert len(world.topics()) <= 12
    assert [fact["term"] for fact in facts if fact["term"] not in kept] == []


def test_a_changed_preference_replaces_the_old_and_undo_brings_it_back(world):
    world.json("extract", world.transcript("From now on always indent with tabs."))
    before = tree(world.memory)
    run = world.json("extract", world.transcript("From now on always indent with spaces."))
    assert len(world.topics()) == 1
    assert ("tabs" in repr(tree(world.memory)), "spaces" in world.text("MEMORY.md")) == (False, True)
    world.json("undo", run["id"])
    assert tree(world.memory) == before


@pytest.mark.parametrize(("first", "second", "files"), [
    ("never force push to main",          "never push to main",                 1),
    ("Noor owns the billing service",     "Omar owns the search service",       2),
    ("comments must be in English",       "answers must be in English",         2),
    ("staging is on port 5433",           "production is on port 5432",         2),
])  # fmt: skip
def test_one_subject_has_one_file_and_the_index_shows_all_of_it(world, first, second, files):
    for text in (first, second):
        world.json("extract", world.transcript(f"Remember that {text}."))
    assert len(world.topics()) == files
    for place in ("".join(world.topics().values()), world.text("MEMORY.md")):
        assert all(text.lower() in place.lower() for text in (first, second))


def test_a_condition_is_saved_with_its_rule(world):
    world.json("extract", world.transcript("Every time you commit, run the tests first."))
    assert "you commit, run the tests first" in "".join(world.topics().values())


def test_in_someone_elses_file_only_that_statement_changes(world):
    write(
        world.memory,
        {"style.md": topic("- Wrap at 80.\n- Always indent with tabs."), "MEMORY.md": "- [Style](style.md) — mine\n"},
    )
    world.json("extract", world.transcript("From now on always indent with spaces."))
    assert world.text("style.md").lower() == topic("- Wrap at 80.\n- Always indent with spaces.").lower()
    assert world.text("MEMORY.md") == "- [Style](style.md) — mine\n"


def test_a_relative_date_counts_from_the_message(world):
    world.json("extract", world.transcript("Remember that the code freeze starts tomorrow."))
    assert "2026-03-11" in "".join(world.topics().values())


def test_a_doubtful_sentence_is_a_held_run_of_its_own(world):
    run = world.json("extract", world.transcript(DOUBTFUL, "Remember that bugs are tracked in Linear."))
    [suggestion] = [other for other in world.json("log") if other["status"] == "held"]
    assert (run["status"], len(world.topics())) == ("committed", 1)
    world.json("approve", suggestion["id"])
    assert len(world.topics()) == len(world.text("MEMORY.md").splitlines()) == 2


def test_a_suggestion_lands_when_another_conversation_repeats_it(world):
    first = world.json("extract", world.transcript(DOUBTFUL, DOUBTFUL))
    assert (first["status"], world.json("status")["held"], tree(world.memory)) == ("held", 1, {})
    assert world.json("extract", world.transcript(DOUBTFUL))["status"] == "committed"
    assert (world.json("status")["held"], len(world.topics())) == (0, 1)


def test_a_suggestion_closes_when_the_person_says_it_for_good(world):
    world.json("extract", world.transcript(DOUBTFUL))
    world.json("extract", world.transcript(f"Remember that {DOUBTFUL}."))
    assert (world.json("status")["held"], len(world.topics())) == (0, 1)


@pytest.mark.parametrize("decisions", [["reject"], ["approve", "undo"]])
def test_a_suggestion_that_was_turned_down_stays_away(world, decisions):
    run = world.json("extract", world.transcript(DOUBTFUL))
    for decision in decisions:
        world.json(decision, run["id"])
    assert world.json("extract", world.transcript(DOUBTFUL))["status"] == "unchanged"


def test_an_old_suggestion_expires(world, monkeypatch):
    run = world.json("extract", world.transcript(DOUBTFUL))
    monkeypatch.setattr(time, "time", lambda now=time.time(): now + 31 * 24 * 3600)  # noqa: B008
    assert world.json("status")["held"] == 0
    assert "expired" in world.json("show", run["id"])["reason"]
