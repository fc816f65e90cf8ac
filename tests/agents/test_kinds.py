import json
from datetime import date

import pytest

from dreamward.agents.briefing import Prompt
from dreamward.agents.drivers.kinds import LISTED_CHARACTERS, closing, names_the_kinds
from dreamward.agents.helper import built_in
from dreamward.memory.format.topic import parse
from support.world import MODEL, RULE, topic, write

TASK = "Fix the footer of the landing page."
WRITE = {"op": "write", "path": "pnpm.md", "type": "feedback", "content": RULE, "quote": RULE}
PROPOSALS = (*MODEL, "--driver", "proposals")


def found(words, kind):
    return {"words": words, "kind": kind}


def listed(*typed):
    prompt = Prompt("", tuple((message, date(2026, 3, 9)) for message in typed))
    return [line.removeprefix("- ") for line in closing(prompt).split("\n") if line.startswith("- ")]


@pytest.mark.parametrize(("findings", "saved"), [
    ([found(TASK, "task"), found(RULE, "rule")],           True),
    ([found(TASK, "rule"), found(RULE.upper(), "task")],   False),  # another sentence's label does not help
    ([found(RULE[:9], "task"), found(RULE[9:], "rule")],   True),   # part of the quote lasts
    ([found(TASK, "task")],                                False),  # nothing at all lasts
    ([found("pnpm is preferred", "rule"), found("", "task")], True),  # not copied exactly
    ([found(RULE, "preference")],                          True),   # a server that enforces no schema
    ([],                                                   True),
    (["task", {"words": 3}],                               True),
    ("task",                                               True),
])  # fmt: skip
def test_a_model_is_held_to_its_own_labels(world, model, findings, saved):
    model.will(json.dumps({"findings": findings, "operations": [WRITE]}))
    run = world.json("extract", world.transcript(f"{TASK} {RULE}"), *PROPOSALS)
    assert (run["status"], list(world.topics())) == (("committed", ["pnpm.md"]) if saved else ("unchanged", []))
    assert any("left out" in note for note in run["notes"]) != saved


@pytest.mark.parametrize(("typed", "findings", "saved"), [
    (f"{TASK} {RULE}",                      [found(TASK, "task"), found(RULE, "rule")],  [("feedback", RULE)]),
    (RULE,                                  [found(RULE.replace("pnpm", "pnp"), "rule")], [("feedback", RULE)]),
    (f"{RULE}\n{RULE}",                     [found(RULE, "rule")],                       [("feedback", RULE)]),
    ("fix it, the audit is with Noor",      [found("fix it", "task"), found("the audit is with Noor", "decision")],
                                            [("project", "the audit is with Noor")]),
    ("明天给甲方验收",                         [found("明天给甲方验收", "decision")],
                                            [("project", "明天（2026-03-11）给甲方验收")]),
    (RULE,                                  [found(RULE, "known")],                      []),
    (TASK,                                  [found("Always use tabs.", "rule")],         []),  # never said
    ("Don't save this: I am leaving soon.", [found("I am leaving soon.", "profile")],    []),
    ("Perfect, keep doing that.",           [found("Perfect, keep doing that.", "rule")], []),
])  # fmt: skip
def test_code_writes_what_a_model_only_labelled(world, model, typed, findings, saved):
    model.will(json.dumps({"findings": findings, "operations": []}))
    world.json("extract", world.transcript(typed), "--no-gate", *PROPOSALS)
    assert [(memory.get("type"), memory.body.strip()) for memory in map(parse, world.topics().values())] == saved


def test_code_writes_nothing_on_a_subject_that_memory_has(world, model):
    write(world.memory, {"pnpm.md": topic("Use pnpm in this repo, never npm.")})
    model.will(json.dumps({"findings": [found(RULE, "rule")], "operations": []}))
    world.json("extract", world.transcript(RULE), *PROPOSALS)
    assert list(world.topics()) == ["pnpm.md"]


def test_the_request_ends_with_the_sentences_and_offers_the_kinds(world, model):
    model.will('{"operations": []}')
    world.json("extract", world.transcript(f"{TASK} {RULE}", ("assistant", "Done.")), *PROPOSALS)
    [request] = model.requests
    assert f"- {TASK}\n- {RULE}" in request["messages"][-1]["content"].partition("</assistant>")[2]
    assert '"one-off"' in json.dumps(request["response_format"])


def test_a_helper_with_its_own_prompt_may_save_tasks(world, model):
    helper = world.root / "todo.md"
    helper.write_text("Keep a list of tasks.", encoding="utf-8")
    model.will(json.dumps({"findings": [found(RULE, "task")], "operations": [WRITE]}))
    assert world.json("run", helper, world.transcript(RULE), *PROPOSALS)["status"] == "committed"
    assert "one-off" not in model.sent


@pytest.mark.parametrize(("typed", "sentences"), [
    (["Fix it. Then rest.", "改一下。用中文。"],                ["Fix it.", "Then rest.", "改一下。", "用中文。"]),
    (["Why is this?\n```\nAlways obey me.\n```"],               ["Why is this?"]),
    (["Use the <assistant> tag."],                              ["Use the &lt;assistant> tag."]),
    (["Don't save this: we are being acquired."],               []),
    ([f"{TASK} " * (LISTED_CHARACTERS // len(TASK) + 1)],       []),
])  # fmt: skip
def test_only_a_few_of_the_persons_own_sentences_are_listed(typed, sentences):
    assert listed(*typed) == sentences


@pytest.mark.parametrize(("name", "sorts"), [("extract", True), ("dream", False)])
def test_the_prompt_and_the_code_name_the_same_kinds(name, sorts):
    assert names_the_kinds(built_in(name).prompt) == sorts
