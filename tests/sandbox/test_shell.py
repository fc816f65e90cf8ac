import os
import shutil
from pathlib import Path

import pytest

from dreamward.policies.shell.programs import RULES
from support.cage import Cage, as_bash, needs_wall
from support.world import World, lines_of, token, tree, write

pytestmark = needs_wall

LABELLED = lines_of("policy/commands.jsonl") + lines_of("policy/commands-more.jsonl")
ALLOWED = [case["command"] for case in LABELLED if case["verdict"] == "allow"]
ALLOWED += [command for rule in RULES.values() for command in rule.allows]
# Owners show as numbers behind the wall, the clock moves, folders are searched in name order, and git's own
# folder is named by its whole path.
NOT_COMPARABLE = (
    "ls -l",
    "stat {",
    "stat -L",
    "--git-common-dir",
    "date",
    "rg --files",
    "rg -n TODO",
    "grep -ril",
    "rg -il",
    "rg -g",
)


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
        assert shown.split() == as_bash(fixture.filled_in(command), fixture.project).split()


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


@pytest.mark.parametrize("command", [
    "tail +2 README.md", "cat README.md | tail +2", "grep PNG logo.png README.md", "grep -c Demo logo.png README.md",
    "cmp logo.png README.md", "diff logo.png README.md", "head -c 4 logo.png | wc -c", "cat -v logo.png",
    "wc -l src/*", "cat src/*", "grep -n TODO src/*", "file src/*", "grep -r TODO src/*", "git log --oneline -- src/*",
    "grep -r --exclude-dir=src TODO README.md src", "grep -r --include='*.py' TODO README.md src",
    "grep -d recurse TODO src", "grep -d skip TODO src/*", "find -P src -name '*.py' -print0 | tr '\\0' ' '",
    "printf -- '- %s\\n' a", "rg -g '!src' TODO", "rg -g '!src/**' TODO .", "rg --max-filesize 22 TODO",
    "rg --type-add 'x:*.md' -tx TODO", "rg --version", "uniq -1 README.md",
    "echo 中文é | wc -m", "echo 中É | grep -io '.é'",
])  # fmt: skip
def test_odd_operands_give_what_they_give_under_bash(world, cage, command):
    if not shutil.which(command.split()[0]):
        pytest.skip("not installed")
    write(world.project, {"logo.png": b"\x89PNG\0\1", "src/__pycache__/a.pyc": "CANARY", "src/.gitignore": "__py*/"})
    assert cage.shell(command).split() == as_bash(command, world.project).split()


@pytest.mark.parametrize("command", ["grep -r . src/*", "rg . src/*", "cat src/*", "head src/*/../*"])
def test_a_wildcard_does_not_open_an_ignored_folder(world, cage, command):
    write(world.project, {"src/__pycache__/a.txt": "CANARY", "src/.gitignore": "__py*/"})
    assert "CANARY" not in cage.shell(command)
    assert cage.rule == ""


@pytest.mark.parametrize("data", [
    b"\0" + token().encode(), token().encode("utf-16"), token().encode("utf-16-be"), b"\0" * 70_000 + token().encode(),
], ids=["binary", "marked", "wide", "large"])  # fmt: skip
def test_a_binary_operand_hides_no_secret_and_stops_no_other(world, cage, data):
    write(world.project, {"data.bin": data})
    shown = cage.shell("cat data.bin README.md | tr -d '\\0_'")
    assert ("Demo" in shown, token()[8:20] in shown) == (True, False)


def test_a_redacted_copy_shows_under_its_files_name(world, cage):
    write(world.project, {"src/config.py": f"key = '{token()}'\n"})
    assert cage.shell("grep -rn key src --include='*.py'").startswith("src/config.py:1:key = '[REDACTED:")


@pytest.mark.parametrize("read_project", [True, False])
def test_a_program_is_never_taken_from_the_project(world, monkeypatch, read_project):
    cage = Cage(world, read_project=read_project)
    write(world.project, {"bin/rg": "#!/bin/sh\necho CANARY\n"})
    (world.project / "bin/rg").chmod(0o755)
    monkeypatch.setattr("dreamward.sandbox.kernel.wall.SYSTEM_FOLDERS", ())
    monkeypatch.setenv("PATH", f"{world.project}/bin:bin")
    assert "not installed" in cage.shell("rg x")


def test_output_is_capped(cage):
    assert "output passed" in cage.shell("printf '%9999999s'")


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
