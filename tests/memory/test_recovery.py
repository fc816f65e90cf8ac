"""What a crash can leave behind, set up by hand. `tests/faults` gets there by real kills, far more slowly."""

import errno
import json
import os
import re
import shutil
import stat
import sys

import pytest

from dreamward.memory.commit import disk, place, writers
from dreamward.memory.commit.intent import Intent
from dreamward.memory.commit.place import LinkError, place_of
from dreamward.memory.run import Change, Run
from dreamward.memory.state.database import DamagedError
from dreamward.memory.store import Memory
from dreamward.settings.errors import DreamwardError
from dreamward.settings.messages import say
from support.world import tree, write

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")

OLD, OURS, THEIRS = "One\nOld\n", "One\nOurs\n", "One\nTheirs\n"
UPDATE, CREATE, DELETE = Change("sub/a.md", OLD, OURS), Change("sub/a.md", None, OURS), Change("sub/a.md", OLD, None)
SPARE = ".dreamward-0badc0de-0"


@pytest.fixture(params=["exchange", "no exchange", "no descriptors"])
def system(request, monkeypatch):
    """Linux and macOS; a network file system; Windows."""
    if request.param != "exchange":
        monkeypatch.setattr(place, "_rename", None)
    if request.param == "no descriptors":
        monkeypatch.setattr(place, "_BY_DESCRIPTOR", False)


def texts(folder):
    """A file that was set aside has a random part in its name."""
    files = {path: data.decode() for path, data in tree(folder).items() if data is not True}
    return {re.sub(r"conflict-[0-9a-f]{8}\.", "conflict.", path): text for path, text in files.items()}


@pytest.mark.parametrize(("change", "left", "result"), [
    # the file, the spare, and the spare's own leftovers
    (UPDATE, {"a.md": OLD},                                        {"a.md": OLD}),
    (UPDATE, {"a.md": OLD, "": OURS},                              {"a.md": OLD}),
    (UPDATE, {"a.md": OLD, "": OURS[:6]},                          {"a.md": OLD}),
    (UPDATE, {"a.md": OLD, "": ""},                                {"a.md": OLD}),
    (UPDATE, {"a.md": OLD, "": OURS, ".copy": OLD},                {"a.md": OLD}),
    (UPDATE, {"a.md": OURS, ".copy": OLD},                         {"a.md": OLD}),
    (UPDATE, {"a.md": OURS, "": OLD},                              {"a.md": OLD}),
    (UPDATE, {"a.md": OURS, "": THEIRS},                           {"a.md": THEIRS}),
    (UPDATE, {"a.md": OURS},                                       {"a.md": OURS}),  # somebody else wrote the same
    (UPDATE, {"a.md": THEIRS, "": THEIRS},                         {"a.md": THEIRS}),
    (UPDATE, {"": OLD},                                            {}),  # deleted since
    (UPDATE, {"": THEIRS},                                         {"a.md": THEIRS}),
    (UPDATE, {"a.md": f"Top\n{OURS}", "": OLD},                    {"a.md": f"Top\n{OLD}"}),
    (UPDATE, {"a.md": f"Top\n{OURS}", "": OLD, ".back": "T", ".back.copy": "T"}, {"a.md": f"Top\n{OLD}"}),
    (UPDATE, {"a.md": THEIRS, "": OLD},                            {"a.md": THEIRS, "a.conflict.md": OLD}),
    (CREATE, {"": OURS},                                           {}),
    (CREATE, {"a.md": OURS},                                       {}),
    (CREATE, {"a.md": THEIRS, "": OURS},                           {"a.md": THEIRS}),
    (CREATE, {"a.md": THEIRS},                                     {"a.md": THEIRS}),
    (DELETE, {"": OLD},                                            {"a.md": OLD}),
    (DELETE, {"": THEIRS},                                         {"a.md": THEIRS}),
    (DELETE, {"a.md": THEIRS, "": OLD},                            {"a.md": THEIRS, "a.conflict.md": OLD}),
    (DELETE, {},                                                   {}),
])  # fmt: skip
def test_a_revert_takes_back_only_our_own_text(tmp_path, change, left, result):
    write(tmp_path / "sub", {name if name == "a.md" else SPARE + name: text for name, text in left.items()})
    aside = disk.revert(tmp_path, "0badc0de", [change])
    assert texts(tmp_path / "sub") == result
    assert aside == [path for path in tree(tmp_path) if "conflict" in path]
    assert (tmp_path / "sub").exists() == bool(result)


@pytest.mark.parametrize("kind", ["file", "link"])
def test_a_revert_passes_by_a_subfolder_that_is_none_any_more(tmp_path, kind):
    write(tmp_path, {"elsewhere/a.md": OURS, "memory/b.md": OURS})
    if kind == "file":
        write(tmp_path, {"memory/sub": ""})
    else:
        (tmp_path / "memory/sub").symlink_to(tmp_path / "elsewhere")
    disk.revert(tmp_path / "memory", "0badc0de", [CREATE, Change("b.md", None, OURS)])
    assert (os.listdir(tmp_path / "memory"), texts(tmp_path / "elsewhere")) == (["sub"], {"a.md": OURS})


@pytest.mark.usefixtures("system")
def test_new_text_goes_first_the_index_next_and_deletions_last(tmp_path):
    changes = [Change("a.md", "gone", None), Change("MEMORY.md", "index", "new"), Change("b.md", "changed", "new")]
    write(tmp_path, {change.path: change.before for change in changes})
    changes.append(Change("z/deep/c.md", None, "new"))
    disk.apply(tmp_path, "run", changes)
    landed = dict.fromkeys(["MEMORY.md", "b.md", "z/deep/c.md"], "new")
    assert texts(tmp_path) == landed | {
        ".dreamward-run-1": "changed",
        ".dreamward-run-2": "index",
        ".dreamward-run-3": "gone",
    }
    write(tmp_path, {f".dreamward-run-1{ending}": "" for ending in (".copy", ".back", ".back.copy")})
    disk.clean_up(tmp_path, "run", changes)
    assert texts(tmp_path) == landed
    disk.revert(tmp_path, "run", changes[-1:])
    assert sorted(tree(tmp_path)) == ["MEMORY.md", "b.md"]


@pytest.mark.parametrize(("change", "files"), [
    (UPDATE, {"sub/a.md": THEIRS}),
    (UPDATE, {}),
    (UPDATE, {"sub/a.md/b.md": OLD}),
    (CREATE, {"sub/a.md": THEIRS}),
    (DELETE, {"sub/a.md": THEIRS}),
])  # fmt: skip
def test_a_file_that_is_not_as_expected_is_a_conflict(tmp_path, change, files):
    write(tmp_path, files)
    before = tree(tmp_path)
    with pytest.raises(disk.ConflictError) as caught:
        disk.apply(tmp_path, "run", [change])
    assert (caught.value.path, tree(tmp_path)) == ("sub/a.md", before)


@on_linux
@pytest.mark.parametrize("has_finished", [True, False])
def test_so_is_a_write_to_the_displaced_file(tmp_path, monkeypatch, has_finished):
    """The editor opened the first file before the commit, and writes while the second one is changed, or later."""
    monkeypatch.setattr(writers, "PATIENCE_SECONDS", 0.01)
    write(tmp_path, {"sub/a.md": OLD, "z.md": OLD})
    changes, move = [UPDATE, Change("z.md", OLD, None)], place.Place.move
    with (tmp_path / "sub/a.md").open("a") as editor:
        if has_finished:
            monkeypatch.setattr(
                place.Place, "move", lambda *given: (editor.write("More\n"), editor.close(), move(*given))
            )
        with pytest.raises(disk.ConflictError) as caught:
            disk.apply(tmp_path, "run", changes)
        monkeypatch.setattr(place.Place, "move", move)
        assert (caught.value.path, disk.revert(tmp_path, "run", changes)) == ("sub/a.md", [])
        if not has_finished:
            editor.write("More\n")
    assert texts(tmp_path) == {"sub/a.md": OLD + "More\n", "z.md": OLD}


@on_linux
def test_our_version_is_set_aside_while_an_editor_has_it_open(tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "PATIENCE_SECONDS", 0)
    write(tmp_path / "sub", {"a.md": OURS, SPARE: OLD})
    with (tmp_path / "sub/a.md").open("a") as editor:
        disk.revert(tmp_path, "0badc0de", [UPDATE])
        editor.write("More\n")
    assert texts(tmp_path / "sub") == {"a.md": OLD, "a.conflict.md": OURS + "More\n"}


@pytest.mark.usefixtures("system")
@pytest.mark.parametrize("has_hard_links", [True, False])
def test_the_operations_of_a_place(tmp_path, monkeypatch, has_hard_links):
    def refuse(*_, **__):
        raise PermissionError

    if not has_hard_links:
        monkeypatch.setattr(os, "link", refuse)
    large = b"x" * 70_000
    with place_of(tmp_path / "new/memory", ["sub"], create=True) as here:
        here.create("a", large, 0o640)
        here.create("b", b"second")
        for taken in (lambda: here.create("a", b""), lambda: here.move("b", "a")):
            with pytest.raises(FileExistsError):
                taken()
        with pytest.raises(FileNotFoundError):
            here.move("missing", "c")
        here.exchange("b", "a")
        here.move("b", "c")
        here.remove("missing")
        assert (here.read("a"), here.read("b"), here.read("c"), here.read("a", most=3)) == (
            b"second",
            None,
            large,
            b"sec",
        )
        assert (sorted(here.names()), stat.S_IMODE(here.status("c").st_mode)) == (["a", "c"], 0o640)


@pytest.mark.usefixtures("system")
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(None, 0o600), (0o750, 0o640)])
def test_a_new_file_is_as_private_as_its_folder(tmp_path, request, folder_mode, file_mode):
    earlier = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(earlier))
    if folder_mode:
        (tmp_path / "memory").mkdir(folder_mode)
    disk.apply(tmp_path / "memory", "run", [Change("a.md", None, OURS), CREATE])
    modes = [stat.S_IMODE((tmp_path / "memory" / path).stat().st_mode) for path in (".", "a.md", "sub")]
    assert modes == [folder_mode or 0o700, file_mode, 0o755]


@pytest.mark.usefixtures("system")
def test_no_link_is_followed(tmp_path):
    write(tmp_path, {"outside/a": "", "outside/b": "", "memory/folder/plain": ""})
    (tmp_path / "memory/link").symlink_to(tmp_path / "outside/a")
    (tmp_path / "memory/hard").hardlink_to(tmp_path / "outside/b")
    (tmp_path / "memory/sub").symlink_to(tmp_path / "outside")
    with place_of(tmp_path / "memory") as here:
        for name in ("link", "hard", "folder"):
            with pytest.raises(LinkError) as caught:
                here.read(name)
            assert (*caught.value.args, caught.value.filename) == (errno.ELOOP, os.strerror(errno.ELOOP), name)
        with pytest.raises(LinkError):  # it was plain a moment ago
            here.read("hard", just_seen=(tmp_path / "outside/a").stat())
    with pytest.raises(LinkError), place_of(tmp_path / "memory", ["sub"]):
        pass


CHANGES = [Change("a.md", OLD, OURS), Change("b.md", None, OURS)]
BEFORE, AFTER = {"a.md": OLD}, {"a.md": OURS, "b.md": OURS}
CRASHED = say("memory.crashed")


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


def test_an_approval_that_died_leaves_its_run_held(world):
    run, _ = crash(world, "applying", "held")
    reason = f"{CRASHED} {say('faults.held_again', run=run.id)}"
    assert (recovered(world.memory), texts(world.memory)) == (
        [("approve", "failed", reason), ("dream", "held", "")],
        BEFORE,
    )
    with Memory(world.memory) as memory:
        assert [(one.by_person, one.changes) for one in memory.ledger.newest()] == [(True, []), (False, CHANGES)]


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
    (3, None),
    (1, None),
])  # fmt: skip
def test_a_note_that_is_not_ours_stands_for_nothing(tmp_path, place_in_note, value):
    intent = Intent(tmp_path, "us")
    intent.begin(Run("dream", "0badc0de", changes=[Change("笔记.md", None, OURS)]))
    file = tmp_path / ".dreamward-us.begun"
    assert (intent.left().changes, stat.S_IMODE(file.stat().st_mode)) == ([Change("笔记.md", None, OURS)], 0o600)
    note = json.loads(file.read_bytes())
    note[place_in_note] = value
    file.write_text(json.dumps(note))
    assert intent.left() is None


def test_another_installations_note_is_not_adopted(tmp_path):
    Intent(tmp_path, "them").begin(Run("dream"))
    write(tmp_path, {".dreamward-cut.begun": "[1, 2", ".dreamward-short.begun": "[]", ".dreamward-odd.landed": "1"})
    before = tree(tmp_path)
    Intent(tmp_path, "us").adopt()
    assert tree(tmp_path) == before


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
