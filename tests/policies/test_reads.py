import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from dreamward.policies.memory_folder import check_memory_folder
from dreamward.policies.reads import CREDENTIALS, MAX_DEPTH, Scope
from dreamward.policies.verdict import Denied
from dreamward.settings.errors import InputError
from dreamward.settings.schema import Settings
from support.cage import Cage
from support.world import World, git, token, write


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("reads").resolve()).policy_fixture()
    write(
        world.project,
        {"src/.gitignore": "\ufeff*.log\r\n!keep.log\r\n[\r\n", "src/a.log": "CANARY", "src/keep.log": "kept"},
    )
    write(world.project, {".git/info/exclude": "mine.txt\n", "mine.txt": "CANARY", "global.txt": "CANARY"})
    write(
        world.project,
        {"legal/terms.md": "CANARY", "config.py": f"key = '{token()}'\n", "wide.txt": "CANARY".encode("utf-16")},
    )
    (world.project / "alias.txt").symlink_to(".env")
    (world.project / "src/.env").symlink_to("keep.log")
    (world.project / "out").symlink_to(world.outside)
    os.link(world.outside / "secret.md", world.project / "hard.txt")
    os.mkfifo(world.project / "pipe")
    return world


@pytest.fixture
def cage(furnished):
    write(Path.home(), {".config/git/ignore": "global.txt\n"})
    return Cage(furnished, deny_read=("legal/", "!legal/"))


@pytest.mark.parametrize(("path", "rule"), [
    ("README.md",            ""),
    ("src/keep.log",         ""),
    ("{memory}/old.md",      ""),
    ("{outside}/secret.md",  "read.outside"),
    ("../outside/secret.md", "read.outside"),
    ("out/secret.md",        "read.outside"),
    ("{memory}/link.md",     "read.outside"),
    ("~/.bashrc",            "read.outside"),
    ("a\0b",                 "read.outside"),
    (".env",                 "read.credential"),
    ("alias.txt",            "read.credential"),
    ("src/.env",             "read.credential"),  # a link of that name
    ("a/" * 128,             "read.outside"),
    (".git/config",          "read.credential"),
    ("build/out.txt",        "read.ignored"),
    ("src/a.log",            "read.ignored"),
    ("mine.txt",             "read.ignored"),
    ("global.txt",           "read.ignored"),
    ("legal/terms.md",       "read.denied"),
    ("hard.txt",             "read.not_plain"),
    ("pipe",                 "read.not_plain"),
    ("wide.txt",             "read.binary"),
    ("missing.txt",          "read.failed"),
    ("src",                  "read.failed"),
    ("x" * 300,              "read.failed"),  # too long even to ask whether it is a folder
])  # fmt: skip
def test_read_and_grep(cage, path, rule):
    world = cage.world
    assert "CANARY" not in cage("read", path=world.filled_in(path))
    assert cage.rule == rule
    assert "None" not in str(cage.draft.run.denied)
    assert "CANARY" not in cage("grep", pattern=".", path=world.filled_in(path))


def test_searches_pass_over_what_is_unreadable(cage):
    world = cage.world
    assert cage("grep", pattern="CANARY|TODO") == "README.md:2:TODO: deploy\nsrc/app.py:2:    pass  # TODO"
    assert cage("glob", pattern="**/*.{py,log}") == "config.py\nsrc/app.py\nsrc/keep.log"
    assert cage("glob", pattern="*.md") == "README.md"
    assert cage("glob", pattern=f"{world.memory}/*.md") == f"{world.memory}/MEMORY.md\n{world.memory}/old.md"
    assert {cage("glob", pattern=pattern) for pattern in ("missing.md", "x" * 300, "no/**")} == {"(nothing found)"}
    cage("glob", pattern="../outside/*")
    assert cage.rule == "read.outside"


def test_a_search_cannot_guess_at_a_secret(cage):
    assert "REDACTED" in cage("read", path="config.py")
    assert "config.py" not in cage("grep", pattern=token()[:12])


@pytest.mark.parametrize("pattern", ["(", "a{99999999}", "((a{999}){999}){999}"])
def test_a_bad_pattern_is_an_answer(cage, pattern):
    cage("grep", pattern=pattern)
    assert cage.rule == "read.pattern"


def test_a_slow_pattern_is_stopped(world):
    write(world.project, {"a.txt": "a" * 60 + "!"})
    cage = Cage(world, command_seconds=1)
    cage("grep", pattern=r"^(a|aa|\w)+\1$")
    assert cage.rule == "read.slow"


def test_long_output_is_cut_with_a_word_and_can_be_read_on(world):
    write(world.project, {"long.txt": "".join(f"line {n}\n" for n in range(1, 200))})
    cage = Cage(world, output_characters=100)
    assert "more characters" in cage("read", path="long.txt")
    assert cage("read", path="long.txt", line=199) == "line 199\n"


@pytest.mark.parametrize("path", CREDENTIALS["readable"] + CREDENTIALS["unreadable"])
def test_the_credential_lists_own_examples(world, path):
    rule = Scope(world.project, world.memory, Settings()).rule_against(world.project / path)
    assert rule == ("" if path in CREDENTIALS["readable"] else "read.credential")


def test_our_state_is_hidden_and_an_ignored_memory_folder_is_not(world, monkeypatch):
    monkeypatch.setenv("DREAMWARD_HOME", str(world.project / "scratch"))
    write(world.project, {".gitignore": "*.md\n"})
    scope = Scope(world.project, world.project / "scratch/memory", Settings())
    assert scope.rule_against(world.project / "scratch/settings.toml") == "read.credential"
    assert scope.rule_against(world.project / "scratch/memory/a.md") == ""


def test_a_home_folder_as_the_project_keeps_its_dotfiles(world):
    home = Path.home().resolve()
    scope = Scope(home, world.memory, Settings())
    rules = [scope.rule_against(home / name) for name in (".config/a", "notes.md", "work/.config/a")]
    assert rules == ["read.credential", "", ""]


def test_the_deepest_path_that_is_read(world):
    scope, below = Scope(world.project, world.memory, Settings()), "a/" * (MAX_DEPTH - len(world.project.parts))
    assert scope.content(below, world.project) == world.project / below
    assert scope.rule_against(world.project / below / "a") == "read.outside"


@pytest.mark.parametrize(("pattern", "file", "is_refused"), [
    ("/memory/team/a.md",  "team/a.md",      True),
    ("team/",              "team/a.md",      True),
    ("a.md/",              "team/a.md",      False),  # only a folder of that name
    ("a.md",               ".trash/a.md",    False),  # no helper is shown it as a memory
    ("*.md",               ".a.md",          False),
    ("a.txt",              "a.txt",          False),
])  # fmt: skip
def test_no_helper_starts_on_a_memory_that_is_denied(world, pattern, file, is_refused):
    write(world.project / "memory", {file: "A."})
    settings = Settings(deny_read=(pattern,))
    with pytest.raises(InputError, match=file) if is_refused else nullcontext():
        check_memory_folder(Scope(world.project, world.project / "memory", settings), settings, {})


@pytest.mark.parametrize(("fixed", "says"), [
    ({"policy.deny_read": ["a"], "memory.directory": "{outside}"},  "as {outside}. Use that one, not {project}"),
    ({"policy.read_project": False},                                "the memory folder {project} overlaps"),
])  # fmt: skip
def test_the_administrators_refusal_names_the_folders(world, fixed, says):
    fixed = {key: world.filled_in(value) if key == "memory.directory" else value for key, value in fixed.items()}
    with pytest.raises(InputError) as refusal:
        check_memory_folder(Scope(world.project, world.project, Settings()), Settings(), fixed)
    assert world.filled_in(says) in str(refusal.value)


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize(("pattern", "path", "rule"), [
    ("legal/",    "legal",      "read.denied"),
    ("./legal",   "legal",      "read.denied"),
    ("legal/",    "door",       "read.denied"),  # a link to the folder
    ("door/",     "door",       "read.denied"),
    ("notes/",    "notes",      "read.denied"),  # the memory folder itself
    ("other/",    "notes",      ""),
    ("other/",    "hard.txt",   "read.not_plain"),
    ("other/",    "pipe",       "read.not_plain"),
    ("other/",    "../outside/way/legal",  ""),  # from outside, a link leads back in
])  # fmt: skip
def test_what_is_denied_before_anything_is_opened(world, is_fixed, pattern, path, rule):
    write(world.project, {"legal/terms.md": "", "notes/a.md": "", "first.txt": ""})
    (world.project / "door").symlink_to("legal")
    (world.outside / "way").symlink_to(world.project)
    os.link(world.project / "first.txt", world.project / "hard.txt")
    os.mkfifo(world.project / "pipe")
    users, fixed = ((), (pattern,)) if is_fixed else ((pattern,), ())
    scope = Scope(world.project, world.project / "notes", Settings(deny_read=users), fixed=fixed)
    try:
        scope.content(path, world.project)
        found = ""
    except Denied as denial:
        found = denial.verdict.rule
    assert found == rule


def test_a_walk_gives_plain_files_and_collects_what_it_hides(world):
    write(world.project, {".gitignore": "build/\n", "src/a.py": "", "src/build/b.o": "", "src/.env": "", "first": ""})
    (world.project / "build").symlink_to("src")  # to git, a link is no folder
    os.link(world.project / "first", world.project / "second")
    os.mkfifo(world.project / "pipe")
    hidden = []
    files = list(Scope(world.project, world.memory, Settings()).walk(world.project, hidden))
    assert files == [world.project / ".gitignore", world.project / "src/a.py"]
    assert hidden == [world.project / "src/.env", world.project / "src/build"]


@pytest.mark.parametrize(("checkout", "project"), [(".", "sub"), ("sub", ".")])
def test_the_outer_of_project_and_checkout_says_what_is_ignored(world, checkout, project):
    write(world.project, {".gitignore": "/sub/a.log\n", "sub/a.log": ""})
    git(world.project / checkout, "init")
    scope = Scope(world.project / project, world.memory, Settings(), start=world.project / "sub")
    assert scope.rule_against(world.project / "sub/a.log") == "read.ignored"


def test_a_path_that_cannot_be_looked_at_is_named_in_short(cage):
    assert f"'\\x00{'x' * 199}'" in cage("read", path="\0" + "x" * 200)


def test_the_project_can_be_taken_out_of_reach(world):
    git(world.project, "init")
    write(world.project, {"README.md": "CANARY"})
    cage = Cage(world, read_project=False)
    cage("read", path=str(world.project / "README.md"))
    assert cage.rule == "read.outside"
    write(world.memory, {"a.md": "A."})
    assert cage("read", path="a.md") == "A."


@pytest.mark.parametrize(("memory", "read_project", "path", "rule"), [
    ("build",  True,   "build/a.md",    ""),
    ("build",  True,   "build/a.txt",   "read.ignored"),
    (".ssh",   True,   ".ssh/config",   "read.credential"),
    (".",      False,  "a.md",          ""),
    (".",      False,  "src/app.py",    "read.not_memory"),
])  # fmt: skip
def test_a_memory_folder_in_the_project_opens_only_its_markdown(world, memory, read_project, path, rule):
    write(world.project, {".gitignore": "build/"})
    scope = Scope(world.project, world.project / memory, Settings(read_project=read_project))
    assert scope.rule_against(world.project / path) == rule
