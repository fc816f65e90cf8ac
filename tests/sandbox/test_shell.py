import os
import shutil
import subprocess
from pathlib import Path

import pytest

from dreamward.policies.programs import RULES
from support.cage import Cage, needs_wall
from support.world import World, lines_of, token, tree, write

pytestmark = needs_wall

ALLOWED = [case["command"] for case in lines_of("policy/commands.jsonl") if case["verdict"] == "allow"]
ALLOWED += [command for rule in RULES.values() for command in rule.allows]
# Owners show as numbers behind the wall, the clock moves, and folders are searched in name order.
NOT_COMPARABLE = ("ls -l", "stat {", "date", "rg --files", "rg -n TODO", "grep -ril", "rg -il", "rg -g")


@pytest.fixture(scope="module")
def fixture(tmp_path_factory):
    return World(tmp_path_factory.mktemp("shell").resolve()).policy_fixture()


@pytest.fixture
def cage(world):
    return Cage(world.policy_fixture())


@pytest.mark.parametrize("command", ALLOWED)
def test_an_allowed_command_prints_what_bash_prints_and_changes_nothing(fixture, command):
    if not shutil.which(command.split()[0]) and command[:2] != "cd":
        pytest.skip("not installed")
    before, cage = tree(fixture.root), Cage(fixture)
    shown = cage.shell(command)
    assert (cage.rule, tree(fixture.root)) == ("", before)
    assert not any(word in shown for word in ("CANARY", "denied", "not permitted", "fatal", "error:", "usage")), shown
    if "rm " not in command and not any(part in command for part in NOT_COMPARABLE):
        environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "GIT_OPTIONAL_LOCKS": "0"}
        bash = subprocess.run(
            ["bash", "-c", fixture.filled_in(command)],
            cwd=fixture.project,
            env=environment,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        status = f"[exit status {bash.returncode}]" if bash.returncode else ""
        assert shown.split() == (bash.stderr + bash.stdout + " " + status).split()


@pytest.mark.parametrize(("command", "shown"), [
    ("cat nothing 2>/dev/null || echo no",         "no\n"),
    ("cat nothing 2>&1 | wc -l",                   "1\n"),
    ("grep -q x .gitignore && echo a || echo b",   "b\n"),
    ("cd src; pwd; cd ..; ls src",                 "{project}/src\napp.py\n"),
    ("grep -rh TODO --exclude-dir=src",            "TODO: deploy\n"),
    ("grep -r TODO . --include '*.py'",            "./src/app.py:    pass  # TODO\n"),
    ("grep -rl nothing src",                       "[exit status 1]"),
    ("echo a | grep -e -x -c",                     "0\n[exit status 1]"),
    ("cat",                                        ""),
])  # fmt: skip
def test_the_plan_runs_as_a_shell_would(world, cage, command, shown):
    assert cage.shell(command) == world.filled_in(shown)


@pytest.mark.parametrize(
    "command", ["grep -r . .", "grep -r ''", "rg .", "grep -r . {memory}", "rg . {memory}", "git grep ."]
)
def test_a_search_does_not_enter_unreadable_files(cage, command):
    if not shutil.which(command.split()[0]):
        pytest.skip("not installed")
    shown = cage.shell(command)
    assert "deploy" in shown
    assert "CANARY" not in shown
    assert "repositoryformatversion" not in shown


@pytest.mark.parametrize("command", [
    "cat config.py", "cut -c10-30 config.py", "head -c 30 config.py", "cat config.py | tr _ ' '", "tr g x < config.py",
    "grep -o '_.*' config.py", "grep -ro '_.*' .", "diff config.py README.md", "sort config.py | cut -c12-",
])  # fmt: skip
def test_no_program_can_disguise_a_secret(world, cage, command):
    write(world.project, {"config.py": f"key = '{token()}'  # a_b\n"})
    shown = cage.shell(command)
    assert cage.rule == ""
    assert shown.strip()
    assert token()[8:20] not in shown
    assert "copy" not in shown


def test_a_redacted_copy_shows_under_its_files_name(world, cage):
    write(world.project, {"src/config.py": f"key = '{token()}'\n"})
    assert cage.shell("grep -rn key src --include='*.py'").startswith("src/config.py:1:key = '[REDACTED:")


def test_a_program_is_never_taken_from_the_project(world, cage, monkeypatch):
    write(world.project, {"bin/rg": "#!/bin/sh\necho CANARY\n"})
    (world.project / "bin/rg").chmod(0o755)
    monkeypatch.setattr("dreamward.sandbox.wall.SYSTEM_FOLDERS", ())
    monkeypatch.setenv("PATH", f"{world.project}/bin:bin")
    assert "not installed" in cage.shell("rg x")


def test_output_is_capped(cage):
    assert "output passed" in cage.shell("printf '%999999999s'")


def test_a_command_that_hangs_is_ended(world):
    cage = Cage(world.policy_fixture(), command_seconds=1)
    (world.project / ".git/index").unlink()
    os.mkfifo(world.project / ".git/index")  # git waits for a writer for ever
    assert "Stopped after 1 seconds" in cage.shell("git status")
    started = [path for path in Path("/proc").glob("[0-9]*/cmdline") if str(world.project).encode() in _read(path)]
    assert started == []


def test_rm_is_a_deletion_in_the_draft(world, cage):
    before = tree(world.memory)
    shown = cage.shell("cd {memory} && rm old.md && ls")
    assert [(change.path, change.op) for change in cage.draft.changes()] == [("old.md", "delete")]
    assert tree(world.memory) == before
    assert "delete old.md" in shown
    assert "no such memory" in cage.shell("rm {memory}/old.md")
    assert "no such memory" not in cage.shell("rm -f {memory}/old.md")


def test_a_denied_rm_stages_none_of_its_files(world):
    write(world.policy_fixture().memory, {"pin.md": "---\npinned: true\n---\nStay.\n"})
    cage = Cage(world)
    cage.shell("rm {memory}/old.md; rm {memory}/pin.md")
    assert (cage.rule, cage.draft.changes()) == ("write.pinned", [])


def _read(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""
