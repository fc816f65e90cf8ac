"""SIGKILL at each step of a commit, and whatever else may happen before the next command."""

import json
import shutil
from itertools import count

import pytest

from dreamward.memory.commit import place
from support.faults import COMMANDS, FORKS, Scene, each_kill, hidden, killed_at, texts
from support.world import run_cli, tree, write

pytestmark = pytest.mark.filterwarnings(FORKS)
EDIT = "Theirs.\n"


@pytest.fixture
def system(request, monkeypatch):
    """Linux and macOS; a network file system; Windows."""
    if request.param != "exchange":
        monkeypatch.setattr(place, "_rename", None)
    if request.param == "no descriptors":
        monkeypatch.setattr(place, "_BY_DESCRIPTOR", False)


def torn(scene):
    """The last step after which the run has not landed, when every file has been changed."""
    numbers = []
    for number in each_kill(scene):
        scene.world.json("log")
        if tree(scene.world.memory) != scene.before:
            break
        numbers.append(number)
    return numbers[-1]


def tear(scene, number):
    scene.reset()
    assert killed_at(number, scene.run)


@pytest.mark.parametrize(
    ("command", "system"),
    [*((command, "exchange") for command in COMMANDS), ("undo", "no descriptors")],
    indirect=["system"],
)
def test_after_a_kill_the_folder_is_wholly_before_or_after(world, command, system):
    scene, sides = Scene(world, command), []
    for _ in each_kill(scene):
        was_under_way = any(".dreamward-" in path for path in hidden(world))
        status, log = world.json("status"), world.json("log")
        assert tree(world.memory) in (scene.before, scene.after)
        sides.append(has_landed := tree(world.memory) == scene.after)
        assert has_landed == (log[0]["status"] == "committed" and (command != "undo" or log[0]["helper"] == "undo"))
        assert "killed" in json.dumps(log if has_landed else status) or not was_under_way
        if not has_landed:
            assert (scene.run()["status"], tree(world.memory)) == ("committed", scene.after)
    assert (sides == sorted(sides), set(sides)) == (True, {False, True})


@pytest.mark.parametrize("system", ["exchange", "no exchange"], indirect=True)
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_kill_at_each_step_of_the_recovery(world, system, is_edited):
    scene = Scene(world, "approve")
    last = torn(scene)
    for number in count():
        tear(scene, last)
        if is_edited:
            write(world.memory, {"team.md": world.text("team.md") + EDIT})
        if not killed_at(number, lambda: world.json("log")):
            break
        assert "killed" in world.cli("status").out
        rest = {path: data for path, data in tree(world.memory).items() if not (is_edited and "conflict" in path)}
        assert rest == scene.before | {"team.md": scene.before["team.md"] + EDIT.encode() * is_edited}
    assert number > 8


@pytest.mark.parametrize("path", ["team.md", "old/logs-2.md", "new/search.md", "MEMORY.md"])
def test_an_edit_between_a_kill_and_the_recovery_is_kept_and_so_is_all_else(world, path):
    scene = Scene(world, "approve")
    lines = {line for data in scene.before.values() if data is not True for line in data.splitlines()}
    for _ in each_kill(scene):
        (world.memory / path).parent.mkdir(exist_ok=True)
        was_under_way = any(".dreamward-" in path for path in hidden(world))
        with (world.memory / path).open("a") as file:
            file.write(EDIT)
        run = world.json("log")[0]
        assert (EDIT in world.text(path), hidden(world)) == (True, [])
        if run["status"] != "committed":
            assert lines <= set(texts(world).splitlines())
            assert path in run["reason"] or not was_under_way


def test_a_file_that_was_deleted_since_the_kill_stays_deleted(world):
    scene = Scene(world, "approve")
    tear(scene, torn(scene))
    (world.memory / "team.md").unlink()
    assert "team.md" in world.json("log")[0]["reason"]
    assert tree(world.memory) == {path: data for path, data in scene.before.items() if path != "team.md"}


def test_a_line_that_both_changed_is_kept_in_both_versions(world):
    scene = Scene(world, "undo")
    tear(scene, torn(scene))
    write(world.memory, {"team.md": (theirs := world.text("team.md").replace("Omar", "Ines"))})
    reason = world.json("log")[0]["reason"]
    [copy] = world.memory.glob("team.conflict*.md")
    assert (world.text("team.md"), copy.read_bytes(), copy.name in reason) == (theirs, scene.before["team.md"], True)


@pytest.mark.parametrize("loss", ["damaged", "deleted with all the state"])
def test_a_commit_is_recovered_without_its_ledger(world, loss):
    scene = Scene(world, "undo")
    for _ in each_kill(scene):
        was_torn = texts(world) and any("begun" not in name for name in hidden(world))
        scene.ledger.write_bytes(b"nonsense" * 600) if loss == "damaged" else shutil.rmtree(world.home / "state")
        outcome = world.cli("log")
        assert tree(world.memory) in (scene.before, scene.after)
        assert str(scene.ledger) in outcome.err if loss == "damaged" else outcome.out.strip() or not was_torn


@pytest.mark.parametrize("path", ["../outside/a.md", "a.txt"])
def test_a_forged_note_removes_nothing_but_memories(world, path):
    scene = Scene(world, "undo")
    tear(scene, torn(scene))
    [note] = world.memory.glob(".*.begun")
    write(world.memory, {path: "Precious."})
    note.write_text(json.dumps([*json.loads(note.read_text())[:3], [[path, None, "Precious."]]]))
    scene.ledger.unlink()
    world.json("log")
    assert world.text(path) == "Precious."


def test_a_folder_that_is_renamed_before_the_recovery_is_recovered(world):
    scene = Scene(world, "approve")
    tear(scene, torn(scene))
    moved = world.memory.rename(world.root / "moved")
    assert tree(moved) != scene.before
    assert run_cli("status", "--project", world.project, "--memory-dir", moved, "--json").json["failed"] == 1
    assert tree(moved) == scene.before
