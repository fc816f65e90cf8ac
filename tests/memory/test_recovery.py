"""What a crash can leave behind, set up by hand. `tests/faults` gets there by real kills, far more slowly."""

import errno
import json
import os
import re
import shutil
import stat
import sys
from unittest.mock import Mock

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


@pytest.mark.parametrize(("edit", "result"), [
    (lambda file: file.write_text(THEIRS),       {"a.md": THEIRS, "a.conflict.md": OLD}),
    (lambda file: file.unlink(),                 {"a.conflict.md": OLD}),
    (lambda file: file.unlink() or file.mkdir(), {"a.conflict.md": OLD}),
])  # fmt: skip
def test_an_edit_while_two_versions_are_merged_is_kept(tmp_path, monkeypatch, edit, result):
    write(tmp_path / "sub", {"a.md": f"Top\n{OURS}", SPARE: OLD})
    monkeypatch.setattr(disk, "replay", lambda *_: (edit(tmp_path / "sub/a.md"), "Merged\n")[1])
    disk.revert(tmp_path, "0badc0de", [UPDATE])
    assert texts(tmp_path / "sub") == result


@on_linux
def test_so_is_one_by_an_editor_that_opens_the_file_meanwhile(tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "PATIENCE_SECONDS", 0)
    write(tmp_path / "sub", {"a.md": f"Top\n{OURS}", SPARE: OLD})
    editors = []
    monkeypatch.setattr(disk, "replay", lambda *_: editors.append((tmp_path / "sub/a.md").open("a")) or "Merged\n")
    disk.revert(tmp_path, "0badc0de", [UPDATE])
    with editors[0] as editor:
        editor.write("More\n")
    assert sorted(file.read_text() for file in (tmp_path / "sub").iterdir()) == ["Merged\n", OLD, f"Top\n{OURS}More\n"]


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
    (tmp_path / "b.md").chmod(0o604)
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
    assert stat.S_IMODE((tmp_path / "b.md").stat().st_mode) == 0o604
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
            with pytest.raises(FileExistsError) as caught:
                taken()
            assert (caught.value.errno, os.path.basename(caught.value.filename)) == (errno.EEXIST, "a")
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


def test_looking_at_a_folder_does_not_make_it(tmp_path):
    with pytest.raises(FileNotFoundError), place_of(tmp_path / "memory"):
        pass


@on_linux
def test_an_exchange_is_one_step_where_the_file_system_can(tmp_path, monkeypatch):
    write(tmp_path, {"a": "first", "b": "second"})
    with place_of(tmp_path) as here:
        if place._rename is None or place._rename(here.fd, b"a", here.fd, b"b", 2):
            pytest.skip("this one cannot")
        monkeypatch.delattr(os, "replace")
        here.exchange("a", "b")
    assert texts(tmp_path) == {"a": "first", "b": "second"}


@on_linux
@pytest.mark.parametrize(("ours", "other", "is_left_alone"), [("nfs4", "ext4", True), ("ext4", "nfs4", False)])
def test_a_network_disk_that_refuses_a_lease_shows_no_writer(tmp_path, monkeypatch, ours, other, is_left_alone):
    device = tmp_path.stat().st_dev
    mounts = f"1 0 {os.major(device)}:{os.minor(device)} / /a rw - {ours} a rw\n2 0 999:9 / /b rw - {other} b rw\n"
    write(tmp_path, {"mounts": mounts.encode() + b"3 0 999:8 / /\xff rw - ext4 c rw\n"})
    monkeypatch.setattr(writers, "Path", lambda _: tmp_path / "mounts")
    monkeypatch.setattr(writers, "PATIENCE_SECONDS", 0)
    with (tmp_path / "a.md").open("w"), place_of(tmp_path) as here:
        assert writers.is_left_alone(here, "a.md") is is_left_alone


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
    (3, [["a.md", 5, OURS]]),
    (3, [["a.md", None, "\ud800"]]),
    (3, None),
    (1, "a" * 300),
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


@pytest.mark.parametrize("text", ["", "[1, 2", "[]", "1", "{}", "[" * 100_000], ids=lambda text: text[:5])
def test_a_note_that_cannot_be_read_stops_no_command(world, text):
    write(world.memory, {".dreamward-other.begun": text})
    with Memory(world.memory) as memory:
        write(world.memory, {memory._intent._begun: text})
    assert (recovered(world.memory), os.listdir(world.memory)) == ([], [".dreamward-other.begun"])


@on_linux
def test_a_folder_whose_name_is_no_text_gets_its_note(tmp_path):
    intent = Intent(tmp_path / os.fsdecode(b"\xff"), "us")
    intent.begin(Run("dream", changes=CHANGES))
    assert intent.left().changes == CHANGES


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
