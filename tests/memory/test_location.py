import json
from pathlib import Path

import pytest

from dreamward.memory.locations.project import slug
from support.world import SAMPLE, git, run_cli, tree, write


def status(project):
    return run_cli("status", "--json", "--project", project).json


def folder_of(project):
    return Path(status(project)["memory_dir"])


@pytest.fixture
def repository(world):
    git(world.project, "init")
    git(world.project, "commit", "--allow-empty", "-m", "Start")
    return world.project


@pytest.mark.parametrize(("path", "expected"), [
    ("C:\\src\\my_app",          "C--src-my-app"),
    ("/home/dev/项目😀",          "-home-dev-----"),
    ("/home/dev/" + "a" * 200,   ("-home-dev-" + "a" * 200)[:200] + "-dma8kl"),
])  # fmt: skip
def test_the_slug_is_claude_codes(path, expected):
    assert slug(path) == expected


def test_the_first_setting_that_applies_decides(world, repository, monkeypatch):
    name, claude = slug(str(repository)), world.root / "claude"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude))
    assert folder_of(repository) == world.home / "projects" / name
    world.settings(f"memory.shared_projects = ['{world.outside}']")
    assert folder_of(repository) == world.home / "projects" / name
    world.settings(f"memory.shared_projects = ['{repository}/']")
    assert folder_of(repository) == claude / "projects" / name / "memory"
    assert "this project" in status(repository)["why"]
    world.settings(f"memory.shared_projects = ['{repository}']\nmemory.share_with_claude_code = true")
    assert "all projects" in status(repository)["why"]
    write(repository, {".claude/settings.json": json.dumps({"autoMemoryDirectory": str(world.outside)})})
    assert folder_of(repository) == claude / "projects" / name / "memory"
    write(claude, {"settings.json": json.dumps({"autoMemoryDirectory": "~/notes"})})
    assert folder_of(repository) == Path.home() / "notes"
    world.settings(f"memory.share_with_claude_code = true\nmemory.directory = '{world.memory}'")
    assert folder_of(repository) == world.memory


def test_worktrees_and_subfolders_share_the_main_roots_memory(world, repository):
    git(repository, "worktree", "add", str(world.root / "branch"))
    for folder in ("project/src/.git", "branch/deep/down"):
        (world.root / folder).mkdir(parents=True)
    (world.root / "door").symlink_to(repository)
    assert {folder_of(world.root / folder) for folder in ("project/src", "branch/deep/down", "door")} == {
        folder_of(repository)
    }


def test_root_markers(world):
    write(world.project, {"go.work": "", "a/b/x": ""})
    assert folder_of(world.project / "a/b") != folder_of(world.project)
    world.settings("memory.root_markers = ['.git', 'go.work']")
    assert folder_of(world.project / "a/b") == folder_of(world.project)


@pytest.mark.parametrize("change", ["renamed", "shared"])
def test_old_memories_are_offered_and_can_be_brought_along(world, repository, change):
    run_cli("extract", SAMPLE, "--project", repository)
    old = folder_of(repository)
    write(old, {"MEMORY.md": "# Mine\nProse.\n" + (old / "MEMORY.md").read_text()})
    before = tree(old)
    if change == "renamed":
        repository = repository.rename(world.root / "renamed")
    else:
        world.settings("memory.share_with_claude_code = true")
    assert str(old) in status(repository)["notes"][0]
    assert run_cli("bring", "--project", repository).code == 0
    assert tree(folder_of(repository)) == tree(old) == before
    assert status(repository)["notes"] == []


def test_bringing_overwrites_nothing(world):
    write(world.memory, {"a.md": "Ours.", "MEMORY.md": "- [Ours](a.md)\n"})
    write(world.outside, {"a.md": "Theirs.", "b.md": "New.", "MEMORY.md": "- [Theirs](a.md)\n- [B](b.md) — hook\n"})
    assert "a.md" in world.json("bring", world.outside)["notes"][0]
    assert (world.text("a.md"), world.text("MEMORY.md")) == ("Ours.", "- [Ours](a.md)\n- [B](b.md) — hook\n")


def test_the_offer_can_be_dismissed(world, repository):
    run_cli("extract", SAMPLE, "--project", repository)
    world.settings(f"memory.directory = '{world.memory}'")
    run_cli("bring", "--dismiss", "--project", repository)
    assert status(repository)["notes"] == []


def test_a_folder_reached_through_a_link_is_the_same_folder(world):
    (world.root / "door").symlink_to(world.memory)
    run = run_cli("extract", SAMPLE, "--json", "--memory-dir", world.root / "door").json
    assert world.json("extract", SAMPLE)["status"] == "skipped"
    assert world.json("undo", run["id"])["status"] == "committed"
