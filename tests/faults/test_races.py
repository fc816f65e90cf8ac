"""Writers that race, an editor that takes no lock, and processes that are suspended with a lock in their hands."""

import os
import re
import signal
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count

import pytest

from dreamward.memory import store
from dreamward.memory.commit import writers
from dreamward.memory.locks import lease
from dreamward.memory.run import Run
from dreamward.memory.store import Memory
from dreamward.policies.secrets.filter import find_secrets, scanner_name
from support.faults import FORKS, Scene, at_step, fork, hidden, status_of, texts
from support.hook import Talk, until
from support.server import call, operations
from support.world import MODEL, RULE, token, topic, tree, write

pytestmark = pytest.mark.filterwarnings(FORKS)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
SAVE = operations({"op": "write", "path": "pnpm.md", "content": topic(f"{RULE}.", description=RULE), "quote": RULE})


def in_place(file, text):
    with file.open("w") as stream:
        time.sleep(0.002)
        stream.write(text)


def by_rename(file, text):
    file.with_name("draft.tmp").write_text(text)
    file.with_name("draft.tmp").replace(file)


def by_append(file, text):
    with file.open("a") as stream:
        time.sleep(0.002)
        stream.write(text.splitlines(keepends=True)[-1])


@on_linux
@pytest.mark.parametrize("save", [in_place, by_rename, by_append])
def test_eight_writers_and_an_editor_that_takes_no_lock(world, save):
    write(world.memory, {"MEMORY.md": "# Index\n"})
    world.json("remember", "Everything is loaded before the race.")

    def writer(name):
        for number in range(4):
            while (run := world.cli("remember", "--json", f"Service {name}{number} listens on port 80.")).code:
                assert "changed by someone else" in run.out

    children, index = {fork(lambda name=name: writer(name * 3)) for name in "abcdefgh"}, world.memory / "MEMORY.md"
    for edits in count(1):
        save(index, f"{index.read_text()}Edit <{edits}>.\n")
        time.sleep(0.003 * edits)  # ever more slowly, so that the writers get through on any machine
        for child, status in [os.waitpid(child, os.WNOHANG) for child in children]:
            assert status == 0
            children.discard(child)
        if not children:
            break
    everything = texts(world).decode()
    assert set(map(int, re.findall(r"<(\d+)>", everything))) == set(range(1, edits + 1))
    assert (sum("listens" in text for name, text in world.topics().items()), hidden(world)) == (32, [])
    if save is not by_append:  # which writes back the index as it read it, and so may drop a line of ours
        world.json("dream")
    assert len(re.findall(r"\(service", texts(world).decode())) >= 32


@on_linux
@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("path", ["team.md", "MEMORY.md"])
def test_an_editor_that_opens_a_file_at_any_step_and_writes_after_the_commit(world, monkeypatch, mode, path):
    monkeypatch.setattr(writers, "PATIENCE_SECONDS", 0)
    scene, opened = Scene(world, "approve"), []
    for number in count():
        scene.reset()
        with monkeypatch.context() as patch:
            at_step(number, lambda: opened.append((world.memory / path).open(mode)), patch.setattr)
            world.cli(*scene.command)
        if not opened:
            break
        with opened.pop() as file:
            file.write("Theirs.\n")
        assert ("Theirs." in world.text(path), hidden(world)) == (True, [])
    assert number > 10


def test_a_duplicate_stays_if_its_twin_goes_while_the_model_thinks(world, model):
    write(world.memory, {"a.md": topic("Keep logs 30 days."), "b.md": topic("Keep logs 30 days.")})
    model.will(lambda _: (world.memory / "a.md").unlink() or [call("memory_delete", path="b.md", reason="As a.md.")])
    assert "a.md was changed" in world.json("dream", *MODEL, code=1)["reason"]
    assert list(world.topics()) == ["b.md"]


@contextmanager
def suspended(child):
    """Once the child has been stopped. Afterwards it goes on to its end."""
    assert status_of(child) == -signal.SIGSTOP
    try:
        yield
    finally:
        os.kill(child, signal.SIGCONT)
        assert status_of(child) == 0


@pytest.fixture
def helper(talk, model, monkeypatch):
    """Starts a command, and suspends it while the model has its request."""
    monkeypatch.setattr(lease, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(lease, "SILENT_SECONDS", 0)
    talk.cli("config", "model", "openai-chat:local")
    talk.cli("config", "driver", "proposals")

    def start(command, late, *later):
        started = threading.Event()
        model.will(lambda _: started.wait() and (os.kill(child, signal.SIGSTOP) or late), *later)
        child = fork(lambda: talk.world.cli(command) if command == "dream" else talk.cli(command))
        started.set()
        return suspended(child)

    return start


def test_a_suspended_worker_is_relieved_and_saves_nothing_twice(talk, helper):
    talk.says(f"From now on {RULE}.").ends()
    with helper("worker", SAVE.replace("pnpm.md", "late.md"), SAVE, operations()):
        Talk(talk.world).says("Always squash commits.").ends().cli("wait")
        assert list(talk.world.topics()) == ["pnpm.md"]
    assert sorted(status for _, status in talk.runs) == ["committed", "skipped", "unchanged"]
    assert (list(talk.world.topics()), talk.cli("status")["queued"]) == (["pnpm.md"], 0)


def test_a_suspended_dream_is_relieved_and_commits_over_nothing(world, helper):
    write(world.memory, {"a.md": topic("Keep logs 30 days."), "b.md": topic("Keep logs 30 days.")})
    first, second = (operations({"op": "delete", "path": path, "reason": "A duplicate."}) for path in ("a.md", "b.md"))
    with helper("dream", first, second):
        assert world.json("remember", "Ana owns billing.")["status"] == "committed"
        assert world.json("dream")["status"] == "committed"
        after = tree(world.memory)
    assert (tree(world.memory), hidden(world), "a.md" in after) == (after, [], True)
    assert world.json("status")["failed"] == 1


def test_a_dream_that_only_waits_for_its_model_is_not_relieved(world, model):
    world.fill(2)
    model.will(lambda _: model.released.wait() and "Late.")
    child = fork(lambda: world.json("dream", *MODEL))
    until(lambda: model.requests)
    assert world.json("dream")["status"] == "skipped"
    assert world.json("remember", "A hung helper blocks nobody.")["status"] == "committed"
    model.released.set()
    assert status_of(child) == 0


def test_one_that_is_suspended_inside_a_commit_blocks_no_reader_and_a_writer_is_told(world, monkeypatch):
    monkeypatch.setattr(store, "READ_SECONDS", 0.01)
    monkeypatch.setattr(store, "LOCK_SECONDS", 0.01)
    scene = Scene(world, "approve")
    with suspended(fork(lambda: at_step(10, lambda: os.kill(os.getpid(), signal.SIGSTOP)) or scene.run())):
        assert hidden(world)
        assert [world.cli(*command).code for command in (["status"], ["context"], ["search", "logs"])] == [0, 0, 0]
        assert "Another dreamward" in world.json("remember", "Ines owns deploys.", code=1)["error"]
    assert tree(world.memory) == scene.after


def test_ctrl_z_takes_effect_only_after_the_commit(world):
    def interrupted():
        def look(*_):
            with Memory(world.memory) as other, other.locked(0.01):
                other.settle(Run("suspended"), "skipped", "")

        signal.signal(signal.SIGTSTP, look)
        at_step(10, lambda: os.kill(os.getpid(), signal.SIGTSTP))
        scene.run()

    scene = Scene(world, "approve")
    assert (status_of(fork(interrupted)), world.json("log")[0]["helper"]) == (0, "suspended")


def test_ctrl_c_at_each_step_of_a_commit(world, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    scene = Scene(world, "undo")
    for number in count():
        scene.reset()
        with monkeypatch.context() as patch:
            at_step(number, interrupt, patch.setattr)
            if not world.cli(*scene.command).code:
                break
        has_landed = ("undo", "committed") in [(run["helper"], run["status"]) for run in world.json("log")]
        assert tree(world.memory) == (scene.after if has_landed else scene.before)
    assert number > 10


def test_a_forked_process_finds_secrets_without_the_scanner_that_it_inherited():
    def child():
        assert (scanner_name(), len(find_secrets(token(1)))) == ("", 1)

    assert find_secrets(token(2))
    assert status_of(fork(child)) == 0
