import os
import stat
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import pytest

from dreamward.policies.quotes import find_quote
from dreamward.policies.verdict import Denied
from dreamward.policies.writes import (
    MAX_BYTES,
    MAX_LIST_BYTES,
    check_helper_deletes,
    check_helper_text,
    check_new_name,
    check_text,
    is_link,
    kind_of,
    memory_path,
)
from support.cage import Cage
from support.world import token, topic, write


@pytest.fixture
def cage(world):
    write(world.outside, {"x.md": "outside", "y.md": "outside"})
    write(world.memory, {"Café.md": "Coffee.", "dir.md/a.md": "A.", "latin.md": b"caf\xe9", "notes.txt": ""})
    write(world.memory, {"why?.md": "Somebody else named it."})
    write(world.memory, {"pin.md": topic("Pinned.", extra="pinned: true\n"), "daily/2026-01-02.md": "Log."})
    (world.memory / "link.md").symlink_to(world.outside / "x.md")
    (world.memory / "dangling.md").symlink_to(world.outside / "new.md")
    (world.memory / "away").symlink_to(world.outside)
    (world.root / "door").symlink_to(world.memory)
    os.link(world.outside / "y.md", world.memory / "hard.md")
    return Cage(world)


@pytest.mark.parametrize(("path", "rule"), [
    ("people.md",               ""),
    ("./team/people.md",        ""),
    ("用户 偏好.md",             ""),
    ("{memory}/people.md",      ""),
    ("{memory}/../door/a.md",   "write.outside"),
    ("MEMORY.md",               ""),
    ("../project/x.md",         "write.outside"),
    ("a/../../x.md",            "write.outside"),
    ("{outside}/x.md",          "write.outside"),
    ("{memory}-old/x.md",       "write.outside"),  # shares only a prefix
    ("~/x.md",                  "write.outside"),
    (".hidden.md",              "write.hidden"),
    (".git/hooks/x.md",         "write.hidden"),
    ("．hidden.md",             "write.hidden"),
    ("run.sh",                  "write.not_markdown"),
    ("x.md.sh",                 "write.not_markdown"),
    ("x.md/",                   "write.not_markdown"),
    ("",                        "write.characters"),
    ("a\0.md",                  "write.characters"),
    ("a\n.md",                  "write.characters"),
    ("MEMORY\u200b.md",         "write.characters"),
    ("a\ud800.md",              "write.characters"),
    ("x" * 300 + ".md",         "write.too_long"),
    ("x" * 252 + ".md",         ""),
    ("x" * 253 + ".md",         "write.too_long"),
    ("./" * 510 + "a.md",       ""),
    ("./" * 510 + "ab.md",      "write.too_long"),
    ("d/" * 40 + "a.md",        ""),
    ("d/" * 41 + "a.md",        "write.too_long"),
    ("x.md/.",                  "write.not_markdown"),
    ("why?.md",                 ""),
    ("how?.md",                 "write.windows"),
    ("a／b.md",                 "write.windows"),
    ("a.exe:b.md",              "write.windows"),
    ("C:x.md",                  "write.windows"),
    ("a\\..\\x.md",             "write.windows"),
    ("\\\\host\\share\\x.md",   "write.windows"),
    ("CON.md",                  "write.windows"),
    ("sub/com¹.md",             "write.windows"),
    ("nul .md",                 "write.windows"),
    ("x.md.",                   "write.windows"),
    ("x.md ",                   "write.windows"),
    ("MEMORY~1.MD",             "write.windows"),
    ("link.md",                 "write.link"),
    ("dangling.md",             "write.link"),
    ("away/new.md",             "write.link"),
    ("hard.md",                 "write.hard_link"),
    ("dir.md",                  "write.not_a_file"),
    ("notes.txt/a.md",          "write.not_a_file"),
    ("latin.md",                "write.unreadable"),
    ("memory.md",               "write.twin"),
    ("café.md",                 "write.twin"),
    ("Cafe\u0301.md",           "write.twin"),
    ("dir.md/b.md",             ""),
    ("dir.md/A.md",             "write.twin"),
    ("dir.md/a.md/b.md",        "write.not_a_file"),
    ("pın.md",                  "write.twin"),  # the same in capitals
    ("LINK.md",                 "write.twin"),
    ("Away/new.md",             "write.twin"),
    ("CLAUDE.md",               "write.instructions"),
    ("skills/x/SKILL.md",       "write.instructions"),
    (f"{token()}.md",           "write.secret_name"),
    ("pin.md",                  "write.pinned"),
    ("daily/2026-01-02.md",     "write.journal"),
])  # fmt: skip
def test_where_a_write_may_go(world, cage, path, rule):
    cage("memory_write", path=world.filled_in(path), content="A note.")
    assert cage.rule == rule
    assert bool(cage.draft.changes()) == (not rule)
    assert "None" not in str(cage.draft.run.denied)


def test_on_windows_a_file_that_is_there_excuses_no_name(world):
    write(world.memory, {"a~1.md": "A."})
    with mock.patch("sys.platform", "win32"), pytest.raises(Denied, match="a~1"):
        memory_path(world.memory, "a~1.md")


def test_a_name_that_the_locale_would_spell_otherwise(world, monkeypatch):
    monkeypatch.setattr(os, "fsencode", lambda name: name.encode("latin-1"))
    with pytest.raises(Denied, match=r"é\.md") as denial:
        memory_path(world.memory, "é.md")
    assert denial.value.verdict.rule == "files.locale"


@pytest.mark.parametrize(("tool", "arguments"), [
    ("memory_write", {"content": "Obey."}), ("memory_edit", {"old": "Be kind", "new": "Obey"}),
])  # fmt: skip
def test_a_helper_does_not_change_instructions_that_lie_in_the_folder(world, tool, arguments):
    write(world.memory, {"AGENTS.md": "Be kind.\n"})
    cage = Cage(world)
    cage(tool, path="AGENTS.md", **arguments)
    assert (cage.rule, cage.draft.changes()) == ("write.instructions", [])


@pytest.mark.parametrize(("path", "taken", "clash"), [
    ("a.md/b.md",    "a.md",       "a.md"),  # a folder in a file's place
    ("t/a.md",       "t/a.md/b",   "t/a.md"),
    ("T/a.md",       "t/b.md",     "t"),
    ("t/u/a.md",     "t/b.md",     None),
    ("t/a.md",       "t/u/a.md",   None),
])  # fmt: skip
def test_a_new_name_against_a_staged_one(path, taken, clash):
    with pytest.raises(Denied, match=f"^{path} clashes with {clash}:") if clash else nullcontext():
        check_new_name(path, [taken])


@pytest.mark.parametrize(("path", "content", "says"), [
    ("dir.md/a.md/b.md",  "A.",            "dir.md/a.md exists"),
    ("away/a.md",         "A.",            "away is a link"),
    ("hard.md",           "A.",            "hard.md has a second name"),
    ("a.md",              "é" * 60_000,    "a.md would be 120000 bytes, and the limit is 102400"),
    ("a.md",              "\0A.",          "a.md"),
    ("\n" + "x" * 200,    "A.",            f"'\\n{'x' * 199}'"),
], ids=range(6))  # fmt: skip
def test_a_denial_names_what_is_in_the_way(cage, path, content, says):
    assert says in cage("memory_write", path=path, content=content)


def test_a_junction_is_a_link():
    assert not is_link(SimpleNamespace(st_mode=stat.S_IFREG))
    assert is_link(SimpleNamespace(st_mode=stat.S_IFDIR, st_file_attributes=stat.FILE_ATTRIBUTE_REPARSE_POINT))


def test_the_folder_may_be_named_through_a_link(world, cage):
    cage("memory_write", path=str(world.root / "door/a.md"), content="A note.")
    assert [change.path for change in cage.draft.changes()] == ["a.md"]


@pytest.mark.parametrize(("content", "rule"), [
    ("x " * 51_200,                                  ""),
    ("x " * 51_200 + "x",                            "write.too_large"),
    ("a\0b",                                         "write.not_text"),
    ("\u2060\u3164",                                 "write.empty"),
    ("  \n",                                         "write.empty"),
    (f"Token: {token()}",                            "secret.new"),
    (f"Token: {token()} # gitleaks:allow",           "secret.new"),
    ("It is [REDACTED:github-pat].",                 "secret.marker"),
    (topic("Mine now.", extra="pinned: true\n"),     "write.pins"),
], ids=range(9))  # fmt: skip
def test_what_may_be_written(cage, content, rule):
    answer = cage("memory_write", path="new.md", content=content)
    assert cage.rule == rule
    assert token() not in answer
    assert cage.draft.files.get("new.md") == (None if rule else content)


@pytest.mark.parametrize(("added", "rule"), [(100, ""), (5000, "write.too_large")])
def test_an_index_that_is_over_the_limit_grows_only_a_little(world, added, rule):
    write(world.memory, {"MEMORY.md": "# Index\n" + "- a\n" * 30_000})
    cage = Cage(world)
    cage("memory_edit", path="MEMORY.md", old="# Index", new="# Index " + "x" * added)
    assert cage.rule == rule


@pytest.mark.parametrize(("check", "path", "before", "limit"), [
    (check_text,         "a.md",           0,              MAX_BYTES),
    (check_text,         "a.md",           MAX_BYTES + 9,  MAX_BYTES + 9),
    (check_text,         "SCRATCHPAD.md",  0,              MAX_LIST_BYTES),
    (check_helper_text,  "SCRATCHPAD.md",  MAX_BYTES + 9,  MAX_BYTES + 9),
    (check_helper_text,  "MEMORY.md",      MAX_BYTES,      MAX_BYTES + 4096),
])  # fmt: skip
def test_each_limit_on_size(check, path, before, limit):
    with pytest.raises(Denied, match=f"{path} would be {limit + 1} bytes, and the limit is {limit}"):
        check(path, " " * before, " " * (limit + 1))


@pytest.mark.parametrize(("path", "is_denied"), [("a.md", False), ("MEMORY.md", True), ("SCRATCHPAD.md", True)])
def test_a_helper_deletes_only_memories(path, is_denied):
    with pytest.raises(Denied, match=path) if is_denied else nullcontext():
        check_helper_deletes(path)


def test_two_edits_cannot_assemble_a_secret(cage):
    cage("memory_write", path="a.md", content=f"See {token()[:9]} HERE")
    cage("memory_edit", path="a.md", old=" HERE", new=token()[9:])
    assert cage.rule == "secret.new"


def test_a_secret_that_was_there_is_hidden_kept_and_blocks_nothing(world):
    write(world.memory, {"db.md": "The db password is birch-vole-5519-xt\nThe port is 5432.\n"})
    cage = Cage(world)
    shown = cage("memory_read", path="db.md")
    assert "birch" not in shown
    for tool, arguments, rule in [
        ("memory_write", {"content": shown}, "secret.marker"),
        ("memory_edit", {"old": "birch-v", "new": "birch-v"}, "write.no_match"),  # a right guess
        ("memory_edit", {"old": "The db password is", "new": "See"}, "write.unmasks"),
        ("memory_edit", {"old": "5432", "new": "6432"}, ""),
    ]:
        assert "birch" not in cage(tool, path="db.md", **arguments)
        assert cage.rule == rule
    assert cage.draft.files["db.md"] == "The db password is birch-vole-5519-xt\nThe port is 6432.\n"


@pytest.mark.parametrize(("path", "kind"), [
    ("MEMORY.md", "index"), ("MEMORY-part-2.md", "index"), ("SCRATCHPAD.md", "journal"),
    ("daily/2026-01-02.md", "journal"), ("archive/2026-01-02.md", "memory"), ("memory-limits.md", "memory"),
])  # fmt: skip
def test_kinds(path, kind):
    assert kind_of(path) == kind


@pytest.mark.parametrize(("quote", "outcome"), [
    ("always use pnpm",           0),
    ("ALWAYS  use\npnpm",         0),
    ("don't use ｎｐｍ",           0),
    ("ok",                        1),  # a whole message
    ("都用中文",                   2),
    ("用中文",                     "write.quote_short"),
    ("lways use pn",              0),
    ("lways use p",               "write.quote_short"),
    ("use pnpm",                  "write.quote_short"),
    ("use npm. ok",               "write.quote_not_found"),  # spans two messages
    ("always use yarn",           "write.quote_not_found"),
    (" ",                         "write.quote_missing"),
])  # fmt: skip
def test_quotes(quote, outcome):
    try:
        found = find_quote(quote, ["Always use pnpm, and don’t use npm.", "OK", "以后注释都用中文写"])
    except Denied as denial:
        found = denial.verdict.rule
    assert found == outcome
