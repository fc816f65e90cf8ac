"""Opening a folder: which state is its own, what is put right on the way, and who waits how long for its lock."""

import hashlib
import os
import signal
from unittest.mock import Mock

import pytest
from filelock import FileLock

from dreamward.memory.locks.claude_code import ConsolidateLock
from dreamward.memory.run import Change, Run
from dreamward.memory.state.database import DamagedError
from dreamward.memory.store import LOCK_SECONDS, READ_SECONDS, Memory, state_key
from dreamward.settings import places
from dreamward.settings.errors import DreamwardError
from dreamward.settings.messages import say
from support.world import tree, write

FILES = {"a.md": "Ana owns billing.\n", "MEMORY.md": "- [A](a.md)\n"}


@pytest.fixture
def waits(monkeypatch):
    """How long each taker of a lock was ready to wait. None really does."""
    asked, acquire = [], FileLock.acquire

    def at_once(lock, timeout=None):
        asked.append(timeout)
        return acquire(lock, 0)

    monkeypatch.setattr(FileLock, "acquire", at_once)
    return asked


@pytest.fixture
def memory(world, waits):
    write(world.memory, FILES)
    with Memory(world.memory) as memory:
        waits.clear()
        yield memory


@pytest.mark.parametrize(("is_end_user", "folder", "is_hashed"), [
    (True, "memory", False), (True, "conversations/one", True), (False, "memory", True),
])  # fmt: skip
def test_the_name_of_a_folders_state(world, is_end_user, folder, is_hashed):
    if is_end_user:
        with places.apart(world.outside, world.root):
            key = state_key(world.outside / folder)
    else:
        key = state_key(places.home() / folder)
    assert key == (hashlib.sha256(folder.encode()).hexdigest()[:16] if is_hashed else folder)


def test_the_history_follows_a_folder_that_was_renamed(world):
    with Memory(world.memory) as memory:
        run = memory.approve(Run("dream", changes=[Change(path, None, text) for path, text in FILES.items()]))
    with Memory(world.memory.rename(world.root / "renamed")) as renamed:
        assert renamed.ledger.newest() == [run]


def test_an_end_users_home_may_move_after_a_crash(world):
    run = Run("dream", changes=[Change("a.md", None, FILES["a.md"])])
    with places.apart(world.outside, world.root), Memory(world.outside / "memory") as memory:
        memory.ledger.save(run, "applying")
        memory._intent.begin(run)
        write(memory.folder, {"a.md": FILES["a.md"]})
    home = world.outside.rename(world.root / "moved")
    with places.apart(home, world.root), Memory(home / "memory") as memory:
        assert (memory.ledger.get(run.id).reason, tree(memory.folder)) == (say("memory.crashed"), {})
        assert not (memory.state / "folder").exists()  # it needs no label to be found


def test_the_hosts_lock_is_given_back_after_a_dream_that_died(world):
    with Memory(world.memory) as memory:
        assert ConsolidateLock(memory.folder, memory.state).take()
    with Memory(world.memory):
        assert tree(world.memory) == {}


def test_the_lock_keeps_writers_out_and_lets_readers_by(memory, waits):
    with Memory(memory.folder) as other:
        with memory.locked(), memory.locked(5):
            with pytest.raises(DreamwardError) as caught, other.locked():
                pass
            assert str(caught.value) == say("memory.busy", folder=memory.folder)
            assert other.snapshot().files == FILES
        assert waits == [READ_SECONDS, LOCK_SECONDS, 5, LOCK_SECONDS, READ_SECONDS]
        with other.locked():
            assert other.snapshot().files == FILES


def test_a_folder_opens_while_its_lock_is_held_and_damage_is_still_named(memory, waits):
    with FileLock(memory.state / "folder.lock"):  # by this name, which other releases use too
        with pytest.raises(DreamwardError) as caught, memory.locked():
            pass
        assert str(caught.value) == say("memory.busy", folder=memory.folder)
        waits.clear()
        with Memory(memory.folder) as other:
            assert other.ledger.newest() == []
        memory.ledger.file.write_bytes(b"nonsense" * 600)
        with pytest.raises(DamagedError) as caught:
            Memory(memory.folder)
    assert (str(memory.ledger.file) in str(caught.value), waits) == (True, [READ_SECONDS, READ_SECONDS])


def test_nobody_waits_for_a_run_that_is_still_thinking(memory, waits):
    with memory.running(Run("dream")):
        waits.clear()
        with memory.locked():
            assert waits == [LOCK_SECONDS, 0]


def test_a_reader_goes_on_where_no_lock_can_be_made(memory, monkeypatch):
    monkeypatch.setattr(FileLock, "acquire", Mock(side_effect=PermissionError))
    assert memory.snapshot().files == FILES


@pytest.mark.skipif(os.name == "nt", reason="Windows suspends nothing")
def test_ctrl_z_waits_for_the_lock_to_be_given_up(memory):
    with memory.locked():
        assert signal.SIGTSTP in signal.pthread_sigmask(signal.SIG_BLOCK, [])
    assert signal.SIGTSTP not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
