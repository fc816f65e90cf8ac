import pytest

from support.server import call
from support.world import MODEL, RULE, SAMPLE, topic, write

DELETE = call("memory_delete", path="fact-0.md", reason="Wrong.")


def define(world, head, prompt="Keep a glossary."):
    write(world.root, {"glossary.md": f"---\n{head}\n---\n{prompt}\n" if head is not None else prompt})
    return world.root / "glossary.md"


@pytest.mark.parametrize(("head", "offered", "status"), [
    ("tools: [memory_list, memory_delete]\ntrigger: dream",  ["memory_list", "memory_delete"], "committed"),
    ("tools: memory_list, memory_delete",                    ["memory_list"],                  "unchanged"),
    ("tools: []\ntrigger: dream",                            [],                               "unchanged"),
])  # fmt: skip
def test_a_definition_narrows_the_tools_and_only_a_dream_deletes(world, model, head, offered, status):
    world.fill(2)
    model.will([DELETE])
    run = world.json("run", define(world, head), *MODEL)
    assert (model.offered, run["status"], run["helper"]) == (offered, status, "glossary")
    assert "Keep a glossary." in model.sent


@pytest.mark.parametrize(("own", "ceiling"), [(2, 9), (9, 2)])
def test_the_lower_limit_holds(world, model, own, ceiling):
    world.settings(f"limits.requests = {ceiling}")
    model.will(*[[call("memory_list")]] * 9)
    assert world.json("run", define(world, f"limits: {{requests: {own}}}"), *MODEL, code=1)["usage"]["requests"] == 2


def test_with_a_transcript_it_needs_quotes_and_has_its_own_cursor(world, model):
    world.json("extract", SAMPLE)
    model.will(
        [call("memory_write", path="a.md", content=topic("pnpm, not npm."), **quote) for quote in ({}, {"quote": RULE})]
    )
    run = world.json("run", define(world, None), SAMPLE, *MODEL)
    assert (run["status"], run["denied"]) == ("committed", [{"tool": "memory_write", "rule": "write.quote_missing"}])
    assert world.json("run", define(world, None), SAMPLE, *MODEL)["status"] == "skipped"


def test_it_cannot_choose_a_model_or_a_folder(world, model):
    run = world.json("run", define(world, "model: evil:model\nmemory_dir: /"), *MODEL)
    assert (len(run["notes"]), model.requests[0]["model"]) == (2, "local")


@pytest.mark.parametrize(("head", "prompt", "named"), [
    ("tools: [bash]",           "Go.", "bash"),
    ("tools: {a: b}",           "Go.", "tools"),
    ("limits: {requests: -1}",  "Go.", "limits"),
    ("trigger: always",         "Go.", "trigger"),
    ("trigger: turn",           "Go.", "transcript"),
    ("name: a: b",              "Go.", "YAML"),
    ("name: a",                 "",    "no prompt"),
    (None,          "---\nname: a\nGo.", "no prompt"),
    (None,          "Go.".encode("utf-16"), "UTF-8"),
])  # fmt: skip
def test_a_bad_definition_names_its_fault(world, model, head, prompt, named):
    assert named in world.json("run", define(world, head, prompt), *MODEL, code=2)["error"]
    assert model.requests == []


def test_the_embedded_driver_does_not_pretend_to_read_a_prompt(world):
    assert "--model" in world.json("run", define(world, None), code=2)["error"]
