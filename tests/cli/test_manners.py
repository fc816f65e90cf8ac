"""What any command-line program is expected to do."""

import os
import re
import shlex
import signal
import subprocess

import pytest

from support.world import PROGRAM, run_cli, topic, write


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


@pytest.mark.parametrize(("typed", "code"), [
    ("forget tabs <&-",          0),
    ("install pi <&-",           2),
    ("policy check --batch <&-", 0),
    ("list >&-",                 0),
    ("list 2>&-",                0),
])  # fmt: skip
def test_a_stream_that_is_closed_counts_as_empty(world, typed, code):
    world.json("remember", "Use tabs.")
    done = subprocess.run(["sh", "-c", f'"$0" {typed} "$@"', PROGRAM, *world.where], capture_output=True, text=True)
    assert (done.returncode, "fault of its own" in done.stderr) == (code, False)


def test_an_answer_in_another_encoding_is_a_no(world):
    outcome = run_cli("install", "pi", "--project", world.project, stdin="否\n".encode("gbk"))
    assert (outcome.code, "fault of its own" in outcome.err) == (1, False)


@pytest.mark.parametrize(("switch", "files", "step"), [
    ("extract.enabled", {},                  "ui"),
    ("dream.enabled",   {},                  "backfill"),
    ("dream.enabled",   {"a.md": "Stray."},  "ui"),
    ("extract.enabled", {"a.md": "Stray."},  "dream"),
    ("memory.writing",  {"a.md": "Stray."},  "ui"),
])  # fmt: skip
def test_the_next_step_is_none_that_is_switched_off(world, monkeypatch, switch, files, step):
    monkeypatch.chdir(world.project)
    world.settings(f"memory.directory = '{world.memory}'\n{switch} = false")
    write(world.memory, files)
    run_cli("install", "pi", "--yes")
    assert re.search(r"Next, .*: dreamward (\w+)", run_cli().out)[1] == step


def test_a_long_name_leaves_room_for_the_other_columns(world, monkeypatch):
    write(world.memory, {f"{'long-' * 20}end.md": topic("Tabs.", description="Indents")})
    monkeypatch.setenv("COLUMNS", "80")
    ours, theirs = os.openpty()
    subprocess.run([PROGRAM, "list", *world.where], stdout=theirs, env=os.environ, check=True)
    shown = os.read(ours, 4096)
    assert (b"Indents" in shown, b"end.md" in shown) == (True, True)


def test_the_home_itself_may_once_have_been_the_memory_folder(world):
    for setting in (f"memory.directory = '{world.home}'", ""):
        world.settings(setting)
        assert run_cli("status", "--project", world.project).code == 0
