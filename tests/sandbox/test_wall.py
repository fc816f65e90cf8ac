"""The kernel's wall alone: these programs are started with no policy in front of it."""

import os
import shutil
import sys
from pathlib import Path

import anyio
import pytest

from dreamward.sandbox.kernel import seatbelt
from dreamward.sandbox.kernel.job import Job, Wall
from dreamward.sandbox.kernel.process import run_job
from dreamward.sandbox.kernel.wall import confines, host_shell, kernel_wall
from support.cage import needs_wall
from support.world import tree, write

UNCONFINED = Wall("none", lambda job, stdin: job.start(stdin))


def attempt(wall, world, *argv):
    program = shutil.which(argv[0], path="/usr/bin:/bin") or pytest.skip(f"needs {argv[0]}")
    return anyio.run(run_job, wall, Job([program, *argv[1:]], world.project, [world.project / "a"], [world.project]))


@needs_wall
@pytest.mark.parametrize("argv", [
    ("touch", "new"),
    ("uniq", "a", "b"),
    ("cp", "a", "../memory/new.md"),
    ("truncate", "-s0", "a"),
    ("rm", "a"),
    ("mv", "a", "c"),
    ("mkdir", "d"),
    ("ln", "-s", "a", "c"),
    ("chmod", "777", "a"),
    ("touch", "-d2001-01-01", "a"),
    ("cat", "../outside/secret.md"),
    ("cat", "b"),  # in the project, and not granted
    ("ls", "../outside"),
    ("env", "/bin/true"),
    ("perl", "-e", "socket(S, 2, 1, 0) or exit 1"),  # TCP, UDP and Unix sockets, connected to nothing
    ("perl", "-e", "socket(S, 2, 2, 0) or exit 1"),
    ("perl", "-e", "socket(S, 1, 1, 0) or exit 1"),
    ("perl", "-e", "kill(0, getppid()) or exit 1"),
], ids=" ".join)  # fmt: skip
def test_the_wall_stops_what_works_without_it(world, argv):
    write(world.root, {"project/a": "a\n", "project/b": "b\n", "outside/secret.md": "CANARY"})
    before, status = tree(world.root), os.stat(world.project / "a")
    assert attempt(kernel_wall(), world, *argv).status != 0
    now = os.stat(world.project / "a")
    assert (tree(world.root), now.st_mode, now.st_mtime) == (before, status.st_mode, status.st_mtime)
    assert attempt(UNCONFINED, world, *argv).status == 0


@needs_wall
def test_what_is_granted_works_and_we_stay_free(world, monkeypatch):
    write(world.project, {"a": "hello"})
    monkeypatch.setenv("API_TOKEN", "CANARY")
    assert attempt(kernel_wall(), world, "cat", "a").output == "hello"
    assert attempt(kernel_wall(), world, "perl", "-e", "print 1").output == "1"
    assert "CANARY" not in attempt(kernel_wall(), world, "env").output
    (world.outside / "ours").write_text("still allowed")


@needs_wall
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_whole_process_group_ends(world):
    script = "if (my $child = fork) { print $child } else { close STDOUT; close STDERR; sleep 100 }"
    child = Path("/proc", attempt(kernel_wall(), world, "perl", "-e", script).output, "cmdline")

    async def until_it_is_gone():
        with anyio.fail_after(20):
            while child.exists() and child.read_bytes():
                await anyio.sleep(0.01)

    anyio.run(until_it_is_gone)


def test_the_probe_refuses_a_wall_that_does_not_confine():
    assert not confines(UNCONFINED)


def test_a_path_cannot_add_a_rule_to_the_seatbelt_profile():
    evil = Path('/x")) (allow default) ;')
    _, _, profile, *parameters = seatbelt.launcher(Job(["/bin/cat"], Path("/"), [evil], [evil]))
    assert "(deny default)" in profile
    assert "allow default" not in profile
    assert f"-DREAD0={evil}" in parameters


@pytest.mark.parametrize(("environment", "shell"), [
    ({},                                                   "bash"),
    ({"PSModulePath": "/modules"},                         "pwsh"),
    ({"SHELL": "/usr/bin/pwsh"},                           "pwsh"),
    ({"DREAMWARD_SHELL": "C:\\Tools\\PowerShell.exe"},     "pwsh"),
    ({"DREAMWARD_SHELL": "zsh", "PSModulePath": "/m"},     "bash"),
])  # fmt: skip
def test_the_hosts_shell(monkeypatch, environment, shell):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert host_shell() == shell
