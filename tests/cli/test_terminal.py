"""What only a terminal gets: completion, progress and questions."""

import os
import select
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from dreamward.cli.main import main
from dreamward.cli.progress import working
from dreamward.settings.progress import listening
from support.world import MODEL, PROGRAM, topic, write

pty = pytest.importorskip("pty")


class Terminal:
    def __init__(self):
        self.ours, self.theirs = pty.openpty()
        self.shown = b""

    def type(self, keys):
        os.write(self.ours, keys.encode())

    def wait_for(self, text):
        """The test's own time limit ends a wait for what never comes."""
        while text.encode() not in self.shown:
            self.shown += os.read(self.ours, 4096)

    def all_shown(self):
        while select.select([self.ours], [], [], 0)[0]:
            self.shown += os.read(self.ours, 4096)
        return self.shown.decode()


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PATH", f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}")
    made = Terminal()
    yield made
    os.close(made.ours)
    os.close(made.theirs)


@contextmanager
def started(*argv, **streams):
    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(argv, preexec_fn=interruptible, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(("shell", "setup"), [
    ("bash --norc",      'eval "$(dreamward completion bash)"'),
    ("zsh -f",           'autoload -Uz compinit; compinit -u -D; eval "$(dreamward completion zsh)"'),
    ("fish --no-config", "dreamward completion fish | source"),
])  # fmt: skip
def test_a_real_shell_completes_a_command_and_a_file(world, terminal, shell, setup):
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"needs {shell}")
    write(world.project, {"conversation.jsonl": ""})
    if shell.startswith("fish"):  # it waits for a terminal's answers, and can be asked directly
        script = f"{setup}; complete -C 'dreamward extra'; complete -C 'dreamward extract conv'"
        printed = subprocess.run(
            [*shell.split(), "-c", script], cwd=world.project, capture_output=True, text=True
        ).stdout
        assert printed.splitlines() == ["extract\tLearn from one conversation's log.", "conversation.jsonl"]
        return
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.theirs)
    with started(*shell.split(), "-i", cwd=world.project, **streams):
        terminal.type(f"{setup}; echo $((6 * 7))!\n")
        terminal.wait_for("42!")
        terminal.type("dreamward extra\tconv\t")
        terminal.wait_for("ersation.jsonl")


@pytest.mark.parametrize(("typed", "offered"), [
    ("policy se",                       ["selftest"]),
    ("ui --po",                         ["--port", "The port on"]),
    ("why de",                          ["deploy.md"]),
    ("forget de",                       ["deploy.md"]),
    ("undo ",                           ["last", "remember committed"]),
    ("config set limits.daily_r",       ["limits.daily_requests"]),
    ("config set journal.enabled t",    ["true"]),
    ("config set model emb",            ["embedded"]),
    ("dream --model cla",               ["claude-code"]),
    ("status --project ",               ["dir"]),
    ("why --project /no/such/folder x", []),
])  # fmt: skip
def test_what_tab_offers(world, monkeypatch, capfd, typed, offered):
    world.settings(f"memory.directory = '{world.memory}'")
    write(world.memory, {"deploy.md": topic("Tuesdays."), "de$(id).md": topic("Odd.")})
    world.json("remember", "Use tabs.")
    monkeypatch.chdir(world.project)
    monkeypatch.setenv("_DREAMWARD_COMPLETE", "zsh_complete")
    monkeypatch.setenv("COMP_WORDS", f"dreamward {typed}")
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ") + 1))
    with pytest.raises(SystemExit):
        main([])
    out, err = capfd.readouterr()
    assert ([words for words in offered if words not in out], err, "$(" in out) == ([], "", False)
    assert bool(out.strip()) == bool(offered)


def test_a_dream_shows_that_it_works_and_ctrl_c_ends_it_cleanly(world, model, terminal):
    world.fill(1)
    model.will(lambda _: model.released.wait() and "Done.")
    with started(PROGRAM, "dream", *MODEL, *world.where, stdout=subprocess.PIPE, stderr=terminal.theirs) as process:
        terminal.wait_for("Dreaming")
        while not model.requests:
            threading.Event().wait(0.05)
        process.send_signal(signal.SIGINT)
        terminal.wait_for("dreamward: Stopped.")
        assert (process.wait(), process.stdout.read()) == (130, b"")
    assert "Traceback" not in terminal.all_shown()
    assert terminal.all_shown().rfind("\x1b[?25h") > terminal.all_shown().rfind("\x1b[?25l")  # the cursor is back
    assert world.json("log")[0]["status"] == "failed"
    assert "failed" not in str(world.json("doctor", code=1)["checks"]).replace("none has failed", "")


@pytest.mark.parametrize(("is_terminal", "as_json", "is_shown"), [
    (True,  False, True),
    (True,  True,  False),
    (False, False, False),
])  # fmt: skip
def test_progress_is_only_for_a_person(monkeypatch, is_terminal, as_json, is_shown):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    before = set(threading.enumerate())
    with working("dreaming", as_json):
        assert bool(set(threading.enumerate()) - before) == is_shown


def test_long_work_counts_its_steps(world, model):
    world.settings("extract.batch_characters = 1000")
    world.fill(3)
    log = world.transcript(*(f"From now on always use tool {n}. " + "It matters. " * 70 for n in range(3)))
    heard = []
    with listening(lambda *step: heard.append(step)):
        for arguments in (["search", "port"], ["extract", log, *MODEL], ["dream", *MODEL]):
            assert world.cli(*arguments).code == 0
    assert {("indexing", 2, 4), ("extracting", 2, 3), ("dreaming", 0, 1)} <= set(heard)


@pytest.mark.parametrize(("files", "answer", "left"), [(4, "n", 4), (4, "y", 0), (3, "", 0)])
def test_forget_asks_before_it_changes_many(world, terminal, files, answer, left):
    world.fill(files)
    terminal.type(f"{answer}\n")
    done = subprocess.run([PROGRAM, "forget", "listens", *world.where], stdin=terminal.theirs, capture_output=True)
    assert (b"Change these 4 memories?" in done.stdout, len(world.topics())) == (bool(answer), left)
    assert len(world.json("log")) == (0 if left else 1)


@pytest.mark.parametrize("command", ["list", "log", "config", "status", "help"])
def test_a_reader_that_has_gone_is_no_error_to_print(world, command):
    world.json("remember", "Use tabs.")
    reader, writer = os.pipe()
    os.close(reader)
    where = [] if command == "help" else world.where
    done = subprocess.run([PROGRAM, command, *where], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize(("answer", "saved"), [("n", 0), ("y", 1)])
def test_backfill_without_a_model_asks_before_it_uses_up_the_turns(world, talk, terminal, answer, saved):
    talk.says("From now on always use pnpm in this repo, never npm.")
    terminal.type(f"{answer}\n")
    done = subprocess.run([PROGRAM, "backfill", *world.where], stdin=terminal.theirs, capture_output=True, text=True)
    assert ("give --model" in done.stdout, len(world.topics())) == (True, saved), done
    assert ("+ always use pnpm" in done.stdout) == bool(saved)


@pytest.mark.parametrize("text", ["README.md", "in README.md"])
def test_forget_also_asks_about_text_that_ends_like_a_file_name(world, terminal, text):
    write(world.memory, {f"{n}.md": topic(f"Service {n} is described in README.md today.") for n in range(4)})
    terminal.type("n\n")
    done = subprocess.run([PROGRAM, "forget", text, *world.where], stdin=terminal.theirs, capture_output=True)
    assert (b"Change these 4 memories?" in done.stdout, len(world.topics())) == (True, 4)
