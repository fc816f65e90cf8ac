"""Swapping files in and back out on the disk, beside editors that take no lock."""

import ctypes
import errno
import os
import re
import stat
import sys
import time
from unittest.mock import Mock

import pytest

from dreamward.memory.commit import disk, place, writers
from dreamward.memory.commit.place import LinkError, place_of
from dreamward.memory.run import Change
from support.world import tree, write

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")

OLD, OURS, THEIRS = "One\nOld\n", "One\nOurs\n", "One\nTheirs\n"
UPDATE, CREATE, DELETE = Change("sub/a.md", OLD, OURS), Change("sub/a.md", None, OURS), Change("sub/a.md", OLD, None)
SHRINK, FILL = Change("sub/a.md", OLD, "One\n"), Change("sub/a.md", "", OURS)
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
    (SHRINK, {"a.md": "", "": OLD},                                {"a.md": "Old\n"}),
    (FILL,   {"a.md": f"Top\n{OURS}", "": ""},                     {"a.md": "Top\n"}),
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


def test_so_is_a_deletion_just_before_the_merged_version_goes_in(tmp_path, monkeypatch):
    write(tmp_path / "sub", {"a.md": f"Top\n{OURS}", SPARE: OLD})
    exchange = place.Place.exchange
    monkeypatch.setattr(place.Place, "exchange", lambda *given: ((tmp_path / "sub/a.md").unlink(), exchange(*given)))
    aside = disk.revert(tmp_path, "0badc0de", [UPDATE])
    assert [(tmp_path / path).read_text() for path in aside] == [OLD, f"Top\n{OLD}"]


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


def test_an_edit_that_is_no_text_stays_and_the_old_version_gets_a_short_name(tmp_path):
    name = "n" * 60 + ".md"
    write(tmp_path, {name: b"\xff", SPARE: OLD})
    [aside] = disk.revert(tmp_path, "0badc0de", [Change(name, OLD, OURS)])
    assert (tree(tmp_path), aside.partition(".")[0]) == ({name: b"\xff", aside: OLD.encode()}, "n" * 50)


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


def test_a_new_file_that_cannot_be_made_is_no_conflict(tmp_path, monkeypatch):
    monkeypatch.setattr(place.Place, "create", Mock(side_effect=FileNotFoundError))
    with pytest.raises(FileNotFoundError):
        disk.apply(tmp_path, "run", [CREATE])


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
    with place_of(tmp_path / "new/deep/memory", ["sub"], create=True) as here:
        here.create("a", large, 0o640)
        here.create("b", b"second")
        for taken in (lambda: here.create("a", b""), lambda: here.move("b", "a")):
            with pytest.raises(FileExistsError) as caught:
                taken()
            assert (caught.value.errno, os.path.basename(caught.value.filename)) == (errno.EEXIST, "a")
            assert caught.value.strerror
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
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(None, 0o600), (0o750, 0o640), (0o755, 0o644)])
def test_a_new_file_is_as_private_as_its_folder(tmp_path, request, folder_mode, file_mode):
    earlier = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(earlier))
    if folder_mode:
        (tmp_path / "memory").mkdir(folder_mode)
    disk.apply(tmp_path / "memory", "run", [Change("a.md", None, OURS), CREATE])
    modes = [stat.S_IMODE((tmp_path / "memory" / path).stat().st_mode) for path in (".", "a.md", "sub")]
    assert modes == [folder_mode or 0o700, file_mode, 0o755]


def test_a_file_is_private_until_it_gets_its_own_mode(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setattr(os, "supports_fd", set())
    with place_of(tmp_path) as here:
        here.create("a", b"text", 0o640)
        assert stat.S_IMODE(here.status("a").st_mode) == 0o600


@pytest.mark.usefixtures("system")
@pytest.mark.parametrize("has_hard_links", [True, False])
def test_an_exchange_keeps_the_very_file_if_it_can_and_else_a_copy(tmp_path, monkeypatch, has_hard_links):
    if not has_hard_links:
        monkeypatch.setattr(os, "link", Mock(side_effect=PermissionError))
    write(tmp_path, {"a": "", "spare": "new"})
    old = (tmp_path / "a").stat()
    with place_of(tmp_path) as here:
        here.exchange("spare", "a")
    assert texts(tmp_path) == {"a": "new", "spare": ""}
    if has_hard_links:
        assert os.path.samestat(old, (tmp_path / "spare").stat())


@pytest.mark.parametrize("code", [errno.EINVAL, errno.ENOSYS, errno.ENOTSUP])
def test_a_file_system_that_refuses_an_exchange_gets_it_in_steps(tmp_path, monkeypatch, code):
    monkeypatch.setattr(place, "_rename", Mock(return_value=-1))
    monkeypatch.setattr(ctypes, "get_errno", lambda: code)
    write(tmp_path, {"a": "first", "b": "second"})
    with place_of(tmp_path) as here:
        here.exchange("a", "b")
    assert texts(tmp_path) == {"a": "second", "b": "first"}


def test_a_folder_that_cannot_be_synced_is_no_error(tmp_path, monkeypatch):
    write(tmp_path, {"sub/a.md": OLD})
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.EINVAL, "Not for a folder")))
    disk.apply(tmp_path, "0badc0de", [DELETE])
    assert texts(tmp_path / "sub") == {SPARE: OLD}


@on_linux
def test_a_writer_is_given_a_moment_and_not_looked_for_behind_a_link(tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "PATIENCE_SECONDS", 60)
    (tmp_path / "link").symlink_to("a.md")
    with (tmp_path / "a.md").open("w") as editor, place_of(tmp_path) as here:
        monkeypatch.setattr(time, "sleep", lambda _: editor.close())
        assert (writers.is_left_alone(here, "link"), editor.closed) == (True, False)
        assert (writers.is_left_alone(here, "a.md"), editor.closed) == (True, True)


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
        for name in ("hard", "link"):  # each was plain a moment ago
            with pytest.raises(OSError, match=re.escape(os.strerror(errno.ELOOP))) as caught:
                here.read(name, just_seen=(tmp_path / "outside/a").stat())
            assert os.path.basename(caught.value.filename) == name
    with pytest.raises(LinkError, match="sub"), place_of(tmp_path / "memory", ["sub"]):
        pass


@on_linux
def test_a_pipe_is_no_plain_file(tmp_path):
    os.mkfifo(tmp_path / "a.md")
    with place_of(tmp_path) as here, pytest.raises(LinkError):
        here.read("a.md")


@pytest.mark.skipif(os.name == "nt", reason="Windows holds no folder open")
def test_an_open_folder_is_not_redirected_by_a_link_in_its_place(tmp_path):
    write(tmp_path, {"memory/a": "ours", "outside/other": "theirs"})
    (tmp_path / "memory").chmod(0o700)
    (tmp_path / "outside").chmod(0o755)
    with place_of(tmp_path / "memory") as here:
        (tmp_path / "memory").rename(tmp_path / "moved")
        (tmp_path / "memory").symlink_to(tmp_path / "outside")
        here.create("b", b"new")
        assert (sorted(here.names()), stat.S_IMODE(here.status("b").st_mode)) == (["a", "b"], 0o600)
    assert texts(tmp_path / "outside") == {"other": "theirs"}


@on_linux
@pytest.mark.parametrize("name", ["link", "file"])
def test_a_subfolder_that_is_replaced_just_after_its_check_is_not_opened(tmp_path, monkeypatch, name):
    write(tmp_path, {"outside/a": "", "memory/file": ""})
    (tmp_path / "memory/link").symlink_to(tmp_path / "outside")
    monkeypatch.setattr(place, "is_link", lambda _: False)
    with pytest.raises(NotADirectoryError), place_of(tmp_path / "memory", [name]):
        pass
