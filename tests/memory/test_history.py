import pytest

from support.server import call
from support.world import MODEL, RULE, SAMPLE, token, topic, tree, write


def test_a_run_that_is_ten_runs_old_can_be_undone(world):
    runs = [world.json("remember", f"Service {n} listens on port {8000 + n}.") for n in range(11)]
    lines = world.text("MEMORY.md").splitlines()
    undo = world.json("undo", runs[0]["id"])
    assert [change["op"] for change in undo["changes"]] == ["delete", "update"]
    assert world.text("MEMORY.md").splitlines() == lines[1:]
    assert [run["id"] for run in world.json("log")] == [run["id"] for run in reversed([*runs, undo])]
    for run in runs[1:]:
        world.json("undo", run["id"][:6])
    assert tree(world.memory) == {}


def test_a_second_undo_fails_and_an_undo_can_be_undone(world):
    run = world.json("extract", SAMPLE)
    after, undo = tree(world.memory), world.json("undo", "last")
    assert undo["id"] in world.json("undo", run["id"], code=1)["reason"]
    world.json("undo", undo["id"])
    assert tree(world.memory) == after
    assert world.json("why", run["changes"][0]["path"])[0]["run"] == run["id"]
    assert world.json("undo", run["id"])["status"] == "committed"


@pytest.mark.parametrize("edited", [0, 1], ids=["topic", "index line"])
def test_undo_keeps_a_later_edit(world, edited):
    run = world.json("extract", SAMPLE)
    path = run["changes"][edited]["path"]
    write(world.memory, {path: world.text(path).replace("npm.", "npm or yarn.")})
    before = tree(world.memory)
    assert path in world.json("undo", run["id"], code=1)["reason"]
    assert tree(world.memory) == before


def test_show_gives_the_real_diff_and_not_the_models_account(world, model):
    writes = [
        call("memory_write", path=path, content=topic("Use pnpm. \x1b[2J"), quote=RULE) for path in ("a.md", "../b.md")
    ]
    model.will(writes, "I deleted everything.")
    run = world.json("extract", SAMPLE, "--model", "anthropic:claude-haiku-4-5")
    shown = world.cli("show", run["id"]).out
    for part in ("+++ b/a.md", "+Use pnpm. \\x1b", RULE, "write.outside", "200 tokens in", "$0.0003"):
        assert part in shown
    assert "deleted everything" not in shown


def test_undo_restores_a_secret_that_is_never_shown(world):
    write(world.memory, {"a.md": f"The token is {token()}\n"})
    assert "a.md holds a secret on line 1" in world.cli("status").out
    forgot = world.cli("forget", "a.md")
    shown = [forgot, world.cli("show", "last"), world.cli("show", "last", "--json"), world.cli("undo", "last")]
    assert not any(token() in outcome.out for outcome in shown)
    assert token() in world.text("a.md")


def test_why_follows_a_merge(world, model):
    first, second = (
        world.json("remember", text)["changes"][0]["path"] for text in ("Use pnpm here.", "Lint with biome.")
    )
    model.will(
        [
            call("memory_write", path="tools.md", content="Use pnpm here. Lint with biome."),
            *(call("memory_delete", path=path, reason="Merged.") for path in (first, second)),
        ]
    )
    world.json("dream", *MODEL)
    assert {entry["quote"] for entry in world.json("why", world.memory / "tools.md")} == {
        "Use pnpm here.",
        "Lint with biome.",
    }
    assert world.cli("why", first).code == 2


@pytest.mark.parametrize("command", ["show", "undo", "approve", "reject"])
def test_an_unknown_run(world, command):
    assert "dreamward log" in world.json(command, "*", code=2)["error"]


def test_a_refused_undo_is_logged_and_is_no_failure_in_status(world):
    run = world.json("remember", "Ana owns billing.")
    world.json("undo", run["id"])
    refused = world.json("undo", run["id"], code=1)
    assert (world.json("show", refused["id"])["status"], world.json("status")["failed"]) == ("failed", 0)
