"""What any command-line program is expected to do."""

import os
import re
import shlex
import signal
import subprocess

import pytest

from support.world import PROGRAM, run_cli


def test_the_help_leads_with_five_commands():
    first = run_cli("--help").out.split("\n\n")[3]
    assert re.findall(r"(?m)^  (\w+) ", first) == ["install", "status", "ui", "review", "undo"]


def test_alone_it_shows_the_status_and_the_next_step(world, monkeypatch):
    monkeypatch.chdir(world.project)

    def step():
        outcome = run_cli()
        assert (outcome.code, "Memories:" in outcome.out) == (0, True)
        return re.search(r"Next, .*: dreamward (\w+)", outcome.out)[1]

    assert step() == "install"
    run_cli("install", "pi", "--yes")
    assert step() == "backfill"
    run_cli("remember", "We deploy on Tuesdays.")
    assert step() == "ui"
    run_cli("pause")
    assert step() == "resume"


@pytest.mark.parametrize(("variables", "has_colour"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_no_color(world, variables, has_colour):
    ours, theirs = os.openpty()
    subprocess.run([PROGRAM, "remember", "Tabs.", *world.where], stdout=theirs, env=os.environ | variables, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == has_colour


def as_in_a_terminal():
    """A job in the background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_a_closed_pipe_and_an_interrupt_are_quiet(world):
    argv, pipe = [PROGRAM, "policy", "check", "--batch", *world.where], subprocess.PIPE
    for is_interrupted in (False, True):
        with subprocess.Popen(
            argv, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, preexec_fn=as_in_a_terminal
        ) as process:
            process.stdin.write(b'{"command": "ls"}\n')
            process.stdout.readline()
            if is_interrupted:
                process.send_signal(signal.SIGINT)
            else:
                process.stdout.close()
                process.stdin.write(b'{"command": "ls"}\n')
            assert process.wait() == (130 if is_interrupted else 1)
            assert len(process.stderr.read().strip().splitlines()) == is_interrupted


def test_the_hint_can_be_pasted(world):
    hint = world.cli("remember", "We deploy on Tuesdays.").out.splitlines()[-1]
    assert run_cli(*shlex.split(hint.partition("dreamward ")[2])).code == 0
    assert not world.topics()
