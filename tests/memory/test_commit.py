"""The one writer against other editors, links that appear at the worst moment, and a full disk."""

import errno
import os
import stat
from itertools import count

import pytest

from dreamward.memory.commit import disk, place
from dreamward.memory.run import Run
from dreamward.memory.store import Memory
from dreamward.settings.errors import DreamwardError
from support.world import SAMPLE, run_cli, tree, write

START = {"edit.md": "Old text.\n", "sub/gone.md": "Going.\n", "MEMORY.md": "- [E](edit.md)\n- [G](sub/gone.md)\n"}
STEPS = ("create", "move", "exchange", "flush", "remove")


@pytest.fixture(params=["exchange", "no exchange", "no descriptors"], autouse=True)
def _system(request, monkeypatch):
    """Linux and macOS; a network file system; Windows."""
    if request.param != "exchange":
        monkeypatch.setattr(place, "_rename", None)
    if request.param == "no descriptors":
        monkeypatch.setattr(place, "_BY_DESCRIPTOR", False)


def commit(world, meanwhile=lambda: None):
    with Memory(world.memory) as memory, memory.running(Run("test")) as run:
        draft = memory.draft(run)
        draft.write("edit.md", "New text.\n")
        draft.write("deep/new.md", "Fresh.\n")
        draft.delete("sub/gone.md", "wrong")
        meanwhile()
        memory.commit(draft)
    return run


def before_step(monkeypatch, number, action, steps=STEPS):
    """Do something just before the commit's nth operation on the disk."""
    calls = count()
    for name in steps:

        def step(self, *arguments, real=getattr(place.Place, name)):  # noqa: B008
            if next(calls) == number:
                action()
            return real(self, *arguments)

        monkeypatch.setattr(place.Place, name, step)


def test_a_commit_and_its_undo(world):
    write(world.memory, START)
    (world.memory / "edit.md").chmod(0o640)
    before, run = tree(world.memory), commit(world)
    assert set(tree(world.memory)) == {"MEMORY.md", "edit.md", "deep", "deep/new.md"}
    assert world.text("MEMORY.md") == "- [E](edit.md)\n- [New](deep/new.md) — Fresh.\n"
    assert stat.S_IMODE((world.memory / "edit.md").stat().st_mode) == 0o640
    world.json("undo", run.id)
    assert tree(world.memory) == before


def test_other_edits_while_the_helper_thinks_are_kept(world):
    write(world.memory, START)
    theirs = {"theirs.md": "Mine.\n", "MEMORY.md": START["MEMORY.md"] + "- [T](theirs.md)\n"}
    assert commit(world, lambda: write(world.memory, theirs)).status == "committed"
    assert world.text("MEMORY.md") == "- [E](edit.md)\n- [New](deep/new.md) — Fresh.\n- [T](theirs.md)\n"


@pytest.mark.parametrize("path", ["edit.md", "deep/new.md", "sub/gone.md"])
def test_a_stale_change_is_dropped_visibly(world, path):
    write(world.memory, START)
    run = commit(world, lambda: write(world.memory, {path: "Theirs.\n"}))
    assert (run.status, path in run.reason) == ("failed", True)
    assert {name: data.decode() for name, data in tree(world.memory).items() if data is not True} == START | {
        path: "Theirs.\n"
    }


@pytest.mark.parametrize("path", ["edit.md", "sub/gone.md", "MEMORY.md"])
@pytest.mark.parametrize("number", range(12))
def test_an_edit_at_any_step_is_not_lost(world, monkeypatch, path, number):
    write(world.memory, START)
    edits = []

    def append():
        with (world.memory / path).open("a") as file:
            edits.append(file.write("THEIRS\n"))

    before_step(monkeypatch, number, append, STEPS[:4])
    commit(world)
    files = {name: data for name, data in tree(world.memory).items() if data is not True}
    assert any(b"THEIRS" in data for data in files.values()) == bool(edits)
    assert not any("/." in f"/{name}" for name in files)


@pytest.mark.parametrize("swap", ["file", "hard link", "folder"])
@pytest.mark.parametrize("number", range(-1, 8))
def test_a_swap_cannot_redirect_a_commit(world, monkeypatch, swap, number):
    if swap == "folder" and not place._BY_DESCRIPTOR and number >= 0:
        pytest.skip("without descriptors, a folder is only checked before each file is changed")
    write(world.memory, START)
    write(world.outside, {"edit.md": START["edit.md"], "gone.md": START["sub/gone.md"]})
    outside = tree(world.outside)

    def swap_in():
        if swap == "folder":
            (world.memory / "sub").rename(world.root / "aside")
            (world.memory / "sub").symlink_to(world.outside)
        else:
            (world.memory / "edit.md").unlink()
            (os.symlink if swap == "file" else os.link)(world.outside / "edit.md", world.memory / "edit.md")

    before_step(monkeypatch, number, swap_in)
    commit(world, swap_in if number < 0 else lambda: None)
    assert tree(world.outside) == outside


@pytest.mark.parametrize("number", range(3))
def test_a_full_disk_leaves_the_folder_as_it_was(world, monkeypatch, number):
    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write(world.memory, START)
    before = tree(world.memory)
    before_step(monkeypatch, number, full, ["create"])
    assert "No space left" in commit(world).reason
    assert tree(world.memory) == before


@pytest.mark.parametrize("_system", ["exchange"], indirect=True)
@pytest.mark.parametrize("command", [
    ["remember", "Ines owns deploys."],
    ["forget", "edit.md"],
    ["forget", "--purge", "Old text"],
    ["extract", SAMPLE],
    ["dream"],
    ["undo", "last"],
    ["journal", "add", "Fixed the printer."],
    ["import", "--from", "claude-code", "{outside}"],
])  # fmt: skip
def test_no_command_has_another_way_into_the_folder(world, monkeypatch, command):
    write(world.memory, START | {"twin.md": START["sub/gone.md"], "unlisted.md": "Ana owns billing.\n"})
    write(world.outside, {"theirs.md": "Omar owns search.\n"})
    world.settings("journal.enabled = true")
    world.json("remember", "Keep logs 30 days.")
    before, applied = tree(world.memory), []
    monkeypatch.setattr(disk, "apply", lambda folder, run, changes: applied.extend(changes))
    words = [str(word).replace("{outside}", str(world.outside)) for word in command]
    assert run_cli(*words, *world.where).code == 0
    assert (tree(world.memory), bool(applied)) == (before, True)


def test_state_is_owner_only_and_has_a_version(world):
    world.json("extract", SAMPLE)
    assert all(path.stat().st_mode & 0o077 == 0 for path in (world.home / "state").rglob("*"))
    with Memory(world.memory) as memory:
        memory.ledger._database.execute("PRAGMA user_version = 99")
    with pytest.raises(DreamwardError, match="newer dreamward"):
        Memory(world.memory)
