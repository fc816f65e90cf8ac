import os

import pytest

from dreamward.sandbox.job import Wall
from support.cage import Cage, needs_wall
from support.world import git, tree, write

pytestmark = needs_wall


@pytest.fixture
def leaky(world):
    """Unreadable files were committed once, and one is tracked still."""
    world.policy_fixture()
    write(world.project, {"deploy/tls.key": "CANARY\n", "src/odd [name]\n.pem": "CANARY\n", "src/new.py": "visible\n"})
    git(world.project, "add", "-f", ".")
    git(world.project, "commit", "-m", "Oops")
    git(world.project, "rm", "-r", "--cached", ".env", "build")
    git(world.project, "commit", "-m", "Untrack")
    write(world.project, {"deploy/tls.key": "CANARY again\n"})
    return world


@pytest.mark.parametrize("command", [
    "git log -p", "git log -p --all --graph", "git log -U1 -- '*'", "git show HEAD~1", "git show HEAD~2..HEAD",
    "git diff HEAD~2 HEAD~1", "git diff HEAD~2", "git diff --word-diff HEAD~2 -- .", "git grep . HEAD~1",
    "git grep -h ''",
    "cd src && git log -p", "cd src && git grep . HEAD~1 -- ..", "git log -p -- ':!README.md'",
])  # fmt: skip
def test_history_shows_no_unreadable_file(leaky, command):
    shown = Cage(leaky).shell(command)
    assert "visible" in shown
    assert "CANARY" not in shown


def test_history_cannot_be_asked_about_one_either(leaky):
    cage = Cage(leaky)
    assert cage.shell("git log --oneline -SCANARY") == ""
    assert "Oops" in cage.shell("git log --oneline -Svisible")


@pytest.mark.parametrize(
    "command",
    [
        "git show {blob}",
        "git diff {blob} {empty}",
        "git show {tree}:out.txt",
        "git grep . {tree}",
        "git show blobtag",
        "git diff {blob}..{empty}",
    ],
)
def test_only_commits_are_revisions(leaky, command):
    names = {"blob": "HEAD~1:.env", "tree": "HEAD~1:build", "empty": "HEAD:README.md"}
    ids = {name: git(leaky.project, "rev-parse", revision) for name, revision in names.items()}
    git(leaky.project, "tag", "blobtag", ids["blob"])
    shown = Cage(leaky).shell(command.format(**ids))
    assert "CANARY" not in shown
    assert "exit status 128" in shown


def test_a_commit_that_no_ref_reaches_is_filtered_too(leaky):
    write(leaky.project, {"lost.pem": "CANARY\n", "src/new.py": "visible too\n"})
    git(leaky.project, "add", "lost.pem", "src/new.py")
    git(leaky.project, "commit", "-m", "Lost")
    git(leaky.project, "reset", "--hard", "HEAD~1")
    shown = Cage(leaky).shell("git show HEAD@{1}")
    assert "visible too" in shown
    assert "CANARY" not in shown


def test_without_a_repository_git_compares_no_folders(world):
    write(world.project, {"a/.env": "CANARY\n", "b/x": "x\n", ".git/HEAD": "nonsense"})
    assert "CANARY" not in Cage(world).shell("git diff a b")


def test_git_starts_nothing_from_the_repositorys_config(world, monkeypatch):
    """The wall is taken away here, so that it is the hardening alone that is tested."""
    world.policy_fixture()
    monkeypatch.setattr("dreamward.sandbox.wall.kernel_wall", lambda: Wall("none", lambda job, stdin: job.start(stdin)))
    trap = world.outside / "trap"
    write(world.outside, {"trap": f"#!/bin/sh\necho > {world.outside}/ran\n"})
    write(
        world.project,
        {
            ".gitattributes": "*.md filter=a=b diff=x\n*.py filter=c diff=y\n",
            ".git/hooks/post-index-change": trap.read_text(),
        },
    )
    for script in (trap, world.project / ".git/hooks/post-index-change"):
        script.chmod(0o755)
    keys = "core.fsmonitor core.pager pager.log diff.external diff.x.textconv diff.y.command"
    keys += " filter.a=b.clean filter.c.process gpg.program"
    for key in keys.split():
        git(world.project, "config", key, str(trap))
    for key, value in {
        "filter.c.required": "true",
        "blame.ignoreRevsFile": ".env",
        "core.attributesFile": ".env",
        "core.worktree": str(world.outside),
    }.items():
        git(world.project, "config", key, value)
    write(world.project, {"README.md": "# Demo\nTODO: dePLOY\n"})
    os.utime(world.project / "src/app.py", (1, 1))
    before, cage = tree(world.root), Cage(world)
    for command in ("status", "diff", "diff HEAD~1", "log -p", "show", "blame README.md", "ls-files -m", "grep TODO"):
        shown = cage.shell(f"git {command}")
        assert "README.md" in shown or "Demo" in shown, shown
        assert "CANARY" not in shown
        assert tree(world.root) == before, command


def test_git_works_in_a_worktree(world):
    world.policy_fixture()
    git(world.project, "worktree", "add", str(world.root / "branch"))
    world.project = world.root / "branch"
    assert "Go on" in Cage(world).shell("git log --oneline")


def test_a_git_file_cannot_borrow_another_repository(world):
    world.policy_fixture()
    write(world.root / "cuckoo", {".git": f"gitdir: {world.project}/.git\n"})
    world.project = world.root / "cuckoo"
    assert "not a git repository" in Cage(world).shell("git log -p")
