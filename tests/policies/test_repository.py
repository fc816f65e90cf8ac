"""Which git folders are believed, and when their links keep git from running. git itself is never started."""

import os

import pytest

from dreamward.policies.checkout.repository import MAX_SMALL, git_folders, holds_links, read_small
from support.world import write

WORKTREE = {"a/.git": "gitdir: ../main/worktrees/a\n", "main/worktrees/a/HEAD": ""}
SUBMODULE = {"a/.git": "gitdir: ../sub\0\n", "sub/HEAD": ""}


@pytest.mark.parametrize(("files", "folders"), [
    ({"a/.git/HEAD": ""},                                                       ["a/.git"]),
    ({"a/.git/config": ""},                                                     []),
    (WORKTREE | {"main/worktrees/a/gitdir": "../../../a/.git\n"},               ["main/worktrees/a", "main"]),
    (WORKTREE | {"main/worktrees/a/gitdir": "../../../b/.git\n"},               []),  # another checkout's
    (WORKTREE,                                                                  []),
    (SUBMODULE | {"sub/gitdir": "../a/.git"},                                   []),  # not under worktrees/
    (SUBMODULE | {"sub/config": "[core]\n\tWorktree = ../a\n"},                 ["sub"]),
    (SUBMODULE | {"sub/config": "[core]\n\tworktree = ../b\n"},                 []),
    ({"a/.git": "gitdir: ../sub", "sub/config": "[core]\nworktree = ../a\n"},   []),  # no HEAD
    ({"a/.git": "../sub", "sub/HEAD": "", "sub/config": "worktree = ../a\n"},   []),
])  # fmt: skip
def test_a_pointer_is_believed_only_if_the_other_side_agrees(world, files, folders):
    write(world.root, files)
    assert git_folders(world.root / "a") == [world.root / folder for folder in folders]


@pytest.mark.parametrize(("name", "link", "holds"), [
    ("packed-refs",                os.symlink,  True),
    ("refs/heads/main",            os.link,     True),
    ("objects/info/alternates",    os.link,     True),
    ("objects/info/commit-graph",  os.link,     False),  # a local clone shares these
    ("objects/ab/cdef",            os.link,     False),
    ("hooks/pre-commit",           os.symlink,  False),  # never run
    ("refs/hooks/a",               os.symlink,  True),
])  # fmt: skip
def test_links_in_gits_own_data(world, name, link, holds):
    folder = world.project / ".git"
    write(world.root, {"project/.git/HEAD": "", "project/.git/refs/tags/a": "", "outside/file": ""})
    assert not holds_links(folder)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    link(world.outside / "file", folder / name)
    assert holds_links(folder) == holds


def test_a_git_folder_that_is_a_link(world):
    (world.project / ".git").symlink_to(world.outside)
    assert holds_links(world.project / ".git")


def test_a_control_file_is_not_read_far_past_the_limit(world):
    write(world.project, {"large": "a" * (MAX_SMALL + 9)})
    assert len(read_small(world.project / "large")) == MAX_SMALL + 1
