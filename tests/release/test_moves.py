"""History follows a memory folder to another place."""

import shutil
from pathlib import Path

import pytest

from support.world import SAMPLE, git, run_cli, topic, tree, write


def cli(*arguments, code=0):
    outcome = run_cli(*arguments, "--json")
    assert outcome.code == code, outcome
    return outcome.json


def helpers(folder):
    return [run["helper"] for run in cli("log", "--memory-dir", folder)]


@pytest.fixture
def world(world, monkeypatch):
    monkeypatch.chdir(world.project)
    world.json("extract", SAMPLE)
    world.json("remember", "We deploy on Tuesdays.")
    return world


def test_a_renamed_folder_keeps_its_history_and_no_copy_stays_behind(world):
    moved = world.memory.rename(world.root / "moved")
    assert helpers(moved) == ["remember", "extract"]
    assert cli("extract", SAMPLE, "--memory-dir", moved)["status"] == "skipped"
    cli("forget", "Tuesdays", "--purge", "--memory-dir", moved)
    assert b"Tuesdays" not in world.state_bytes()


def test_the_files_may_arrive_after_the_new_folder_was_first_opened(world):
    assert helpers(world.root / "moved") == []
    assert helpers(world.memory.rename(world.root / "moved")) == ["remember", "extract"]


def test_a_copy_takes_nothing_from_a_folder_that_is_still_there(world):
    copy = shutil.copytree(world.memory, world.root / "copy")
    assert (helpers(copy), helpers(world.memory)) == ([], ["remember", "extract"])
    cli("bring", world.memory, "--memory-dir", world.outside)
    assert helpers(world.outside) == ["bring"]


def test_a_folder_with_other_text_takes_nothing_until_the_person_says_so(world):
    moved = world.memory.rename(world.root / "moved")
    write(moved, {name: topic(f"All of {name} is new.") for name in tree(moved) if name != "MEMORY.md"})
    assert helpers(moved) == []
    cli("bring", world.memory, "--memory-dir", moved)
    assert helpers(moved) == ["bring", "remember", "extract"]
    assert "not a folder" in cli("bring", world.memory, "--memory-dir", moved, code=2)["error"]


@pytest.mark.parametrize("settings", ["", "memory.share_with_claude_code = true"])
def test_under_a_new_user_name_one_command_brings_memories_history_and_pause(tmp_path, monkeypatch, settings):
    def log_in(home):
        monkeypatch.chdir(home / "shop")
        for name, value in {"HOME": home, "USERPROFILE": home, "DREAMWARD_HOME": home / "dw"}.items():
            monkeypatch.setenv(name, str(value))

    write(old := tmp_path.resolve() / "old", {"dw/settings.toml": settings, "shop/.keep": ""})
    git(old / "shop", "init")
    git(old / "shop", "remote", "add", "origin", "https://example.test/shop.git")
    log_in(old)
    run = cli("extract", SAMPLE)
    cli("pause")
    log_in(shutil.copytree(old, tmp_path.resolve() / "new"))
    shutil.rmtree(old)

    assert "dreamward bring" in " ".join(cli("status")["notes"])
    cli("bring")
    status = cli("status")
    assert (status["memories"], bool(status["paused"])) == (1, True)
    assert [found["run"] for found in cli("why", "always-use-pnpm-repo-never.md")] == [run["id"]]
    cli("undo", run["id"])
    assert list(Path(status["memory_dir"]).glob("always-*")) == []
