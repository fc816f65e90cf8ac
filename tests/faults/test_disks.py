"""A full disk, a read-only one, and state that is damaged or gone. None of them harms the Markdown."""

import ctypes
import random
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from itertools import count, product

import pytest

from dreamward.memory.state import database
from support.faults import FORKS, Scene, at_step, fork, killed_at, state_of, status_of
from support.world import RULE, SAMPLE, run_cli, topic, tree, write

pytestmark = pytest.mark.filterwarnings(FORKS)


class Disk:
    """A small file system of the test's own."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        if sys.platform != "linux" or subprocess.run(["mount", "-t", "tmpfs", "-osize=1m", "disk", folder]).returncode:
            pytest.skip("needs the right to mount")
        self.folder = folder

    def fill(self):
        with suppress(OSError), open(self.folder / "filler", "ab", buffering=0) as file:
            while file.write(bytes(4096)):
                pass

    def lock(self):
        """A file that is open for writing forbids this, and the error is left for the test to find harmless."""
        subprocess.run(["mount", "-o", "remount,ro", self.folder], capture_output=True)

    def mend(self):
        subprocess.run(["mount", "-o", "remount,rw", self.folder], check=True)
        (self.folder / "filler").unlink(missing_ok=True)


@pytest.fixture
def disk(request, world):
    yield (disk := Disk(getattr(world, request.param)))
    subprocess.run(["umount", "-l", disk.folder], check=True)


@pytest.mark.parametrize(
    ("disk", "fault"), [("memory", "fill"), ("home", "fill"), ("memory", "lock")], indirect=["disk"]
)
def test_a_disk_that_fails_at_each_step_of_a_commit(world, monkeypatch, disk, fault):
    scene, struck, codes = Scene(world, "undo"), [], set()
    for number in count():
        scene.reset()
        with monkeypatch.context() as patch:
            at_step(number, lambda: struck.append(getattr(disk, fault)()), patch.setattr)
            outcome = world.cli(*scene.command)
        if len(struck) == number:
            break
        assert world.cli("search", "logs").code == 0
        disk.mend()
        world.json("status")
        assert tree(world.memory) == (scene.before if outcome.code else scene.after)
        assert not outcome.code or (str(disk.folder) in outcome.err and "writable" in outcome.err), outcome
        codes.add(outcome.code)
    assert codes == {0, 1}


@pytest.mark.parametrize("fault", ["fill", "lock"])
@pytest.mark.parametrize("disk", ["memory", "home"], indirect=True)
def test_a_disk_that_fails_between_a_kill_and_its_recovery(world, disk, fault):
    scene = Scene(world, "undo")
    for number in range(9, 16, 3):
        scene.reset()
        assert killed_at(number, scene.run)
        getattr(disk, fault)()
        assert "Logs" in world.cli("context").out
        getattr(disk, fault)()  # again, for a recovery frees some space
        outcome = world.cli("remember", "Ines owns deploys.")
        assert (outcome.code, str(disk.folder) in outcome.err, "damaged" in outcome.err) == (1, True, False)
        disk.mend()
        assert "killed" in world.cli("log", "--json").out
        assert tree(world.memory) in (scene.before, scene.after)


@pytest.mark.parametrize("limit", [0, 3000, 20_000, 40_000, 60_000])
def test_a_limit_on_the_size_of_files(world, limit):
    """It needs no privilege, and strikes the state and the memory alike."""
    resource = pytest.importorskip("resource")
    write(world.memory, {"MEMORY.md": "A line of prose.\n" * 190 + "x" * 20_000 + "\n"})
    world.json("status")
    before = tree(world.memory)

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        outcome = world.cli("extract", SAMPLE)
        assert (outcome.code, outcome.err.count("\n"), "damaged" in outcome.err) == (1, 1, False)

    assert status_of(fork(limited)) == 0
    assert tree(world.memory) == before
    assert world.json("extract", SAMPLE)["status"] == "committed"


@pytest.mark.parametrize("disk", ["memory"], indirect=True)
def test_no_model_is_paid_for_a_read_only_folder(world, model, disk):
    disk.lock()
    assert "Make it writable" in world.json("extract", SAMPLE, "--model", "openai-chat:local", code=1)["reason"]
    assert (model.requests, world.json("status")["failed"]) == ([], 1)


@pytest.mark.skipif(sys.platform != "linux", reason="root is made to mind modes in Linux's way")
@pytest.mark.parametrize("locked", [".", "old"])
def test_a_folder_whose_mode_forbids_writing(world, locked):
    def without_privileges():
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
        assert "Permission denied. Make it writable" in world.cli(*scene.command).err

    scene = Scene(world, "approve")
    (world.memory / locked).chmod(0o500)
    assert (status_of(fork(without_privileges)), tree(world.memory)) == (0, scene.before)
    (world.memory / locked).chmod(0o700)
    assert (scene.run()["status"], tree(world.memory)) == ("committed", scene.after)


def _but_for_the_first_page(fill):
    return lambda data: data[:4096] + fill(len(data) - 4096)


DAMAGE = {
    "deleted": None,
    "emptied": lambda data: b"",
    "no database": lambda data: b"nonsense" * 600,
    "cut short": lambda data: data[:5000],
    "zeroed pages": _but_for_the_first_page(bytes),
    "random pages": _but_for_the_first_page(random.Random(0).randbytes),
    "another schema": lambda data: data.replace(b"NOT NULL", b"NOT NULX"),
    "a broken record": lambda data: data.replace(b'"reason":', b'"reaso\xff:').replace(b'"state":', b'"stake":'),
}


@pytest.mark.parametrize(("name", "damage"), [
    *product(["ledger", "jobs"], DAMAGE),
    *product(["spend", "pauses", "projects", "seen"], ["deleted", "no database", "zeroed pages"]),
])  # fmt: skip
def test_each_damaged_database_is_named_with_its_remedy(talk, name, damage):
    world = talk.world
    talk.says(f"From now on {RULE}.").ends().cli("wait")
    talk.cli("status")
    before, [file] = tree(world.memory), [*state_of(world).glob(f"{name}.db"), *world.home.glob(f"state/{name}.db")]
    file.write_bytes(DAMAGE[damage](file.read_bytes())) if DAMAGE[damage] else file.unlink()
    talk.ends()
    for command in (["wait"], ["status"], ["log"], ["extract", talk.log], ["dream"]):
        outcome = run_cli(*command, "--project", world.project)
        if outcome.code:
            assert (str(file) in (said := outcome.out + outcome.err), "move it away" in said) == (True, True), outcome
            file.unlink()
            talk.cli(*command)
    talk.says("From now on always squash commits.").ends().cli("wait")
    assert "squash" in world.text("MEMORY.md")
    assert (len(world.topics()), before.items() - tree(world.memory).items()) == (
        2,
        {("MEMORY.md", before["MEMORY.md"])},
    )


def test_a_damaged_undo_copy_never_reaches_the_folder(world):
    write(world.memory, {"long.md": topic("Keep logs 30 days.\n" * 900 + "The very end.")})
    run, ledger = world.json("forget", "long.md"), state_of(world) / "ledger.db"
    ledger.write_bytes(ledger.read_bytes().replace(b"\nThe very end.", bytes(14)))
    assert "is damaged" in world.json("undo", run["id"], code=1)["reason"]
    assert world.topics() == {}


def test_a_locked_database_is_not_taken_for_a_damaged_one(world, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    world.json("status")
    with closing(sqlite3.connect(state_of(world) / "ledger.db", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "may be suspended" in world.json("status", code=1)["error"]
