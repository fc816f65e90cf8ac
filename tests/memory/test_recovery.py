"""What a crash can leave behind, set up by hand. `tests/faults` gets there by real kills, far more slowly."""

import errno
import json
import os
import re
import shutil
import stat
import sys
import time
from unittest.mock import Mock

import pytest

from dreamward.memory.commit import disk, landing
from dreamward.memory.commit.intent import Intent
from dreamward.memory.run import Change, Run
from dreamward.memory.state.database import DamagedError
from dreamward.memory.store import Memory
from dreamward.settings.errors import DreamwardError
from dreamward.settings.messages import say
from support.world import tree, write

OLD, OURS, THEIRS = "One\nOld\n", "One\nOurs\n", "One\nTheirs\n"
CHANGES = [Change("a.md", OLD, OURS), Change("b.md", None, OURS)]
BEFORE, AFTER = {"a.md": OLD}, {"a.md": OURS, "b.md": OURS}
CRASHED = say("memory.crashed")


def texts(folder):
    return {path: data.decode() for path, data in tree(folder).items() if data is not True}


def crash(world, phase, status="failed", note="begun"):
    """A run whose process died in this phase, once every file had been changed."""
    write(world.memory, BEFORE)
    run = Run("dream", status=status, changes=list(CHANGES))
    with Memory(world.memory) as memory:
        memory.ledger.save(run, phase)
        if phase != "done":
            (memory.state / f"run-{run.id}.lock").touch()
        if phase != "thinking":
            memory._intent.begin(run)
            disk.apply(world.memory, run.id, run.changes)
        if note == "landed":
            memory._intent.land()
    return run, memory.ledger.file


def recovered(folder):
    with Memory(folder) as memory:
        assert (memory.ledger.unfinished(), list(memory.state.glob("run-*"))) == ([], [])
        return [(run.helper, run.status, run.reason, *run.notes) for run in memory.ledger.newest()]


@pytest.mark.parametrize(("phase", "status", "note", "files", "runs"), [
    ("thinking", "failed",    "",       BEFORE, [("dream", "failed", CRASHED)]),
    ("applying", "failed",    "begun",  BEFORE, [("dream", "failed", CRASHED)]),
    ("cleaning", "committed", "begun",  AFTER,  [("dream", "committed", "", say("faults.finished"))]),
    ("cleaning", "committed", "landed", AFTER,  [("dream", "committed", "", say("faults.finished"))]),
    ("done",     "committed", "begun",  AFTER,  [("dream", "committed", "")]),
])  # fmt: skip
def test_the_next_command_finishes_or_reverts(world, phase, status, note, files, runs):
    crash(world, phase, status, note)
    assert (recovered(world.memory), texts(world.memory)) == (runs, files)


def test_an_approval_that_died_leaves_its_run_held(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: 1000)
        run, _ = crash(world, "applying", "held")
    reason = f"{CRASHED} {say('faults.held_again', run=run.id)}"
    assert (recovered(world.memory), texts(world.memory)) == (
        [("approve", "failed", reason), ("dream", "held", "")],
        BEFORE,
    )
    with Memory(world.memory) as memory:
        assert [(one.by_person, one.changes) for one in memory.ledger.newest()] == [(True, []), (False, CHANGES)]
        assert memory.ledger.moments("held") == [(1000, run.id)]


def test_edits_since_the_crash_are_kept_and_named(world):
    crash(world, "applying")
    write(world.memory, dict.fromkeys(AFTER, THEIRS))
    [(_, _, reason)] = recovered(world.memory)
    [aside] = world.memory.glob("a.conflict-*.md")
    assert (
        reason
        == f"{CRASHED} {say('faults.kept_edits', paths='a.md, b.md')} {say('faults.kept_aside', paths=aside.name)}"
    )


def test_a_run_that_is_still_thinking_is_left_alone(world):
    with Memory(world.memory) as memory, memory.running(Run("dream")) as run, Memory(world.memory) as other:
        assert other.ledger.unfinished() == [(run.id, "thinking")]


@pytest.mark.parametrize("loss", ["deleted", "damaged", "renamed folder"])
@pytest.mark.parametrize("note", ["begun", "landed"])
def test_without_the_ledger_the_note_decides(world, loss, note):
    (run, ledger), folder = crash(world, "applying", note=note), world.memory
    if loss == "damaged":
        ledger.write_bytes(b"nonsense" * 600)
        with pytest.raises(DamagedError):
            Memory(folder)
    else:
        shutil.rmtree(ledger.parent)
        if loss == "renamed folder":
            folder = folder.rename(world.root / "moved")
        landed = ("dream", "unchanged", say("faults.landed_unrecorded", run=run.id))
        assert recovered(folder) == [landed if note == "landed" else ("dream", "failed", CRASHED)]
    assert texts(folder) == (AFTER if note == "landed" else BEFORE)


@pytest.mark.parametrize(("place_in_note", "value"), [
    (0, 1),  # another folder's, copied here
    (1, "../run"),
    (3, [["../outside/a.md", None, OURS]]),
    (3, [["./a.md", None, OURS]]),
    (3, [["a.txt", None, OURS]]),
    (3, [["a.md"]]),
    (3, [["a.md", 5, OURS]]),
    (3, [["a.md", None, "\ud800"]]),
    (3, None),
    (1, "a" * 300),
    (1, None),
])  # fmt: skip
def test_a_note_that_is_not_ours_stands_for_nothing(tmp_path, place_in_note, value):
    tmp_path.chmod(0o755)
    intent = Intent(tmp_path, "us")
    intent.begin(Run("dream", "0badc0de", changes=[Change("笔记.md", None, OURS)]))
    file = tmp_path / ".dreamward-us.begun"
    assert (intent.left().changes, stat.S_IMODE(file.stat().st_mode)) == ([Change("笔记.md", None, OURS)], 0o600)
    note = json.loads(file.read_bytes())
    note[place_in_note] = value
    file.write_text(json.dumps(note))
    assert intent.left() is None


@pytest.mark.parametrize("text", ["", "[1, 2", "[]", "1", "{}", "[" * 100_000], ids=lambda text: text[:5])
def test_a_note_that_cannot_be_read_stops_no_command(world, text):
    write(world.memory, {".dreamward-other.begun": text})
    with Memory(world.memory) as memory:
        write(world.memory, {memory._intent._begun: text})
    assert (recovered(world.memory), os.listdir(world.memory)) == ([], [".dreamward-other.begun"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes such a name")
def test_a_folder_whose_name_is_no_text_gets_its_note(tmp_path):
    intent = Intent(tmp_path / os.fsdecode(b"\xff"), "us")
    intent.begin(Run("dream", changes=CHANGES))
    assert intent.left().changes == CHANGES


def test_a_note_that_has_landed_is_not_replaced(tmp_path):
    write(tmp_path, notes := {".dreamward-us.begun": "second", ".dreamward-us.landed": "first"})
    Intent(tmp_path, "us").land()
    assert texts(tmp_path) == notes


def test_only_a_new_history_adopts_a_note(world):
    """Otherwise it may be that of a live commit, by an installation that sees the folder under another path."""
    recovered(world.outside)
    crash(world, "applying")
    before = tree(world.memory)
    world.outside.rmdir()
    world.memory.rename(world.outside)
    assert (recovered(world.outside), tree(world.outside)) == ([], before)


def test_two_installations_that_share_a_folder_leave_each_others_commits_alone(world, monkeypatch):
    crash(world, "applying")
    before = tree(world.memory)
    monkeypatch.setenv("DREAMWARD_HOME", str(world.root / "another home"))
    assert (recovered(world.memory), tree(world.memory)) == ([], before)


@pytest.mark.parametrize("error", [OSError(errno.EIO, "Broken"), DreamwardError("memory.dry")], ids=["disk", "state"])
def test_a_run_has_landed_though_its_cleaning_fails(world, monkeypatch, error):
    write(world.memory, BEFORE)
    with Memory(world.memory) as memory, monkeypatch.context() as patch:
        patch.setattr(disk, "clean_up", Mock(side_effect=error))
        run = memory.approve(Run("dream", changes=list(CHANGES)))
        assert memory.ledger.unfinished() == [(run.id, "cleaning")]
        moments = memory.ledger.moments("all")
    assert (recovered(world.memory), texts(world.memory)) == (
        [("dream", "committed", "", say("faults.finished"))],
        AFTER,
    )
    with Memory(world.memory) as memory:
        assert memory.ledger.moments("all") == moments


def test_a_state_folder_that_cannot_be_synced_stops_no_cleaning(world, monkeypatch):
    write(world.memory, BEFORE)
    monkeypatch.setattr(landing, "place_of", Mock(side_effect=PermissionError))
    with Memory(world.memory) as memory:
        memory.approve(Run("dream", changes=list(CHANGES)))
        assert (memory.ledger.unfinished(), texts(world.memory)) == ([], AFTER)


@pytest.mark.parametrize(("owner", "step", "status", "files"), [
    (disk,            "apply",   "held",      BEFORE),
    (landing.Landing, "_record", "committed", AFTER),
])  # fmt: skip
def test_ctrl_c_reverts_a_run_until_it_is_recorded(world, monkeypatch, owner, step, status, files):
    def then_interrupt(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    write(world.memory, BEFORE)
    real = getattr(owner, step)
    monkeypatch.setattr(owner, step, then_interrupt)
    with Memory(world.memory) as memory, pytest.raises(KeyboardInterrupt):
        memory.approve(Run("dream", status="held", changes=list(CHANGES)))
    assert {path: text for path, text in texts(world.memory).items() if path.endswith(".md")} == files
    assert ([run[1] for run in recovered(world.memory)], texts(world.memory)) == ([status], files)


def test_a_run_that_could_not_be_reverted_is_left_to_the_next_command(world, monkeypatch):
    write(world.memory, BEFORE)
    with Memory(world.memory) as memory, monkeypatch.context() as patch:
        patch.setattr(memory.ledger, "mark_handled", Mock(side_effect=OSError))
        patch.setattr(disk, "revert", Mock(side_effect=OSError))
        with pytest.raises(DreamwardError), memory.running(Run("dream", changes=list(CHANGES))) as run:
            memory.approve(run)
    assert (recovered(world.memory), texts(world.memory)) == ([("dream", "failed", CRASHED)], BEFORE)


def test_versions_that_a_failed_approval_sets_aside_are_named(world, monkeypatch):
    def edit_and_fail(*_):
        write(world.memory, {"a.md": THEIRS, "c.md": THEIRS})
        raise OSError

    write(world.memory, {"a.md": OLD, "c.md": OLD})
    run = Run(
        "dream", status="held", notes=["Earlier."], changes=[Change(path, OLD, OURS) for path in ("a.md", "c.md")]
    )
    with Memory(world.memory) as memory:
        memory.ledger.save(run)
        moments = memory.ledger.moments("held")
        monkeypatch.setattr(memory.ledger, "mark_handled", edit_and_fail)
        with pytest.raises(DreamwardError):
            memory.approve(run)
        aside = sorted((file.name for file in world.memory.glob("*conflict*")), reverse=True)
        assert memory.ledger.get(run.id).notes == ["Earlier.", say("faults.kept_aside", paths=", ".join(aside))]
        assert (len(aside), memory.ledger.moments("held")) == (2, moments)


@pytest.mark.parametrize("status", ["failed", "held"])
@pytest.mark.parametrize("failing", [["apply"], ["apply", "revert"]])
def test_a_disk_that_fails_leaves_the_run_as_it_was_now_or_later(world, monkeypatch, status, failing):
    def then_fail(name):
        def step(*arguments):
            if name == "apply":
                apply(*arguments)
            raise OSError(errno.ENOSPC, "Full")

        return step

    write(world.memory, BEFORE)
    run, apply = Run("dream", status=status, reason="As it was.", changes=list(CHANGES)), disk.apply
    full = say("memory.unwritable", folder=world.memory, cause="Full")
    with Memory(world.memory) as memory, monkeypatch.context() as patch:
        for name in failing:
            patch.setattr(disk, name, then_fail(name))
        with pytest.raises(DreamwardError, match=re.escape(full)):
            memory.approve(run)
        assert (run.status, run.reason, run.changes) == (status, "As it was.", CHANGES)
        phases = ["applying"] if "revert" in failing else [] if status == "held" else ["thinking"]
        assert [phase for _, phase in memory.ledger.unfinished()] == phases
        if "revert" in failing:
            with pytest.raises(DreamwardError, match=re.escape(full)), memory.locked():
                pass
            assert memory.snapshot().files == AFTER  # a reader goes on
        else:
            assert texts(world.memory) == BEFORE
    recovered(world.memory)
    assert texts(world.memory) == BEFORE
