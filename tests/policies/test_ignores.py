"""Our reading of the ignore rules, against git's own."""

import sys
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dreamward.policies.checkout.git_config import git_settings
from dreamward.policies.checkout.ignores import Ignores
from dreamward.policies.checkout.repository import MAX_SMALL
from dreamward.policies.reads import Scope
from dreamward.policies.wildcards import GitPattern, bash_pattern, expand_braces
from dreamward.settings.schema import Settings
from support.world import git, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ only in case")

FILES = ["a", "B", "1.log", "x.log", "é", "a b", "c ", "#a", "!a", "[a", "ab/a", "ab/b/a", "ab/b/1", "b/ab/x.log"]


@pytest.fixture
def project(world):
    git(world.project, "init")
    write(world.project, dict.fromkeys(FILES, ""))
    return world.project


def readable(world, project=None):
    scope = Scope(project or world.project, world.memory, Settings())
    return {path.relative_to(scope.project).as_posix() for path in scope.walk(scope.project)}


def not_ignored(project):
    return set(git(project, "ls-files", "-oz", "--exclude-standard").split("\0")) - {""}


@pytest.mark.parametrize("files", [
    {".gitignore": "*.log", "b/.gitignore": "!*/"},
    {".gitignore": "*\n!*/\n!*.log"},
    {".gitignore": "ab/\n!ab/a"},
    {".gitignore": "a\n!ab/"},
    {".gitignore": "ab/**\n!ab/b/\n!**/1"},
    {".gitignore": "[[:digit:]].log\n[[:upper:]]"},
    {".gitignore": "[[:nothing:]]\n[a\na\\"},
    {".gitignore": "c\\ \n\\#a\n\\!a\nB  "},
    {".gitignore": "?"},
    {".gitignore": "[!a]"},
    {".gitignore": "*/a\n*.*o*\nB\t"},
    {".gitignore": b"\xff\nB\na\r1.log"},
    {".gitignore": "#a\nBX\nc\\\\ "},
    {".gitignore": "[0-1x-x].log"},
    {".gitignore": "\ufeffa\r\nB\x0c1.log\r\n"},
    {".gitignore": "!a", ".git/info/exclude": "a\nB"},
])  # fmt: skip
def test_patterns(world, project, files):
    write(project, files)
    assert readable(world) == not_ignored(project)


NAMES = st.sampled_from(["a", "b", "ab", "*", "**", "?", "a*", "*b", "*.log", "[a-b]", "[!a]", "[b-a]", "[[:digit:]]*"])
LINES = st.tuples(
    st.sampled_from(["", "", "!", "/", "!/"]),
    st.lists(NAMES, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "/"]),
).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.lists(LINES, max_size=4), st.lists(LINES, max_size=2))
def test_generated_patterns(world, project, top, nested):
    write(project, {".gitignore": "\n".join(top), "ab/.gitignore": "\n".join(nested)})
    assert readable(world) == not_ignored(project)


SET = "[core]\nexcludesfile = ~/mine\n"


@pytest.mark.parametrize(("files", "is_ignored"), [
    ({".gitconfig": "[core]\n\texcludesFile = ~/mine  # a note\n"},                          True),
    ({".gitconfig": '[CORE] excludesfile = "~/mi"\\\nne ; a note\n'},                        True),
    ({".gitconfig": "[include]\npath = one\n", "one": "[include]\npath = ~/inc"},            True),
    ({".gitconfig": '[includeIf "gitdir:project/"]\npath = inc'},                            True),
    ({".gitconfig": '[includeIf "gitdir/i:{project}/.GIT"]\npath = inc'},                    True),
    ({".gitconfig": '[includeIf "gitdir:~/other/"]\npath = inc'},                            False),
    ({".gitconfig": '[includeIf "onbranch:m*"]\npath = inc'},                                True),
    ({".gitconfig": '[includeIf "onbranch:other"]\npath = inc'},                             False),
    ({".gitconfig": '[includeIf "hasconfig:remote.*.url:https://a.test/**"]\npath = inc'},   True),
    ({".gitconfig": '[includeIf "hasconfig:remote.*.url:https://b.test/**"]\npath = inc'},   False),
    ({".gitconfig": SET + "excludesfile = ~/none"},                                          False),
    ({".gitconfig": "[other]\nexcludesfile = ~/mine\n[core]\n# excludesfile = ~/mine"},      False),
    ({".gitconfig": "[include]\npath = one", "one": '[includeIf "onbranch:m*"]\npath = inc'}, True),
    ({".gitconfig": '[core]\nexcludesfile = "~/a\\"b"', 'a"b': "B"},                         True),
    ({".config/git/ignore": "b", ".gitconfig": "[core]\nignorecase = No"},                   False),
    ({".config/git/ignore": "b", ".gitconfig": "[core]\nignorecase = off"},                  False),
    ({".config/git/ignore": "b", ".gitconfig": "[core]\nignorecase = 0"},                    False),
    ({".config/git/ignore": "b", ".gitconfig": "[core]\nignorecase ="},                      False),
    ({".gitconfig": '[includeIf "other:*"]\npath = inc'},                                    False),
    ({".gitconfig": '[includeIf "hasconfig:remote.*.url:**/x.git"]\npath = inc'},            True),
    ({".config/git/config": SET},                                                            True),
    ({".config/git/ignore": "B"},                                                            True),
    ({".config/git/ignore": "B", ".gitconfig": "[core]\nexcludesfile = ~/none"},             False),
    ({".config/git/ignore": "b", ".gitconfig": "[core]\nignorecase"},                        True),
])  # fmt: skip
def test_the_users_exclude_file(world, project, files, is_ignored):
    git(project, "remote", "add", "origin", "https://a.test/team/x.git")
    write(Path.home(), {"mine": "B", "inc": SET} | {name: world.filled_in(text) for name, text in files.items()})
    assert readable(world) == not_ignored(project)
    assert ("B" not in readable(world)) == is_ignored


@pytest.mark.parametrize(("variable", "value", "file"), [
    ("XDG_CONFIG_HOME",    "xdg",     "xdg/git/config"),
    ("GIT_CONFIG_GLOBAL",  "global",  "global"),
    ("GIT_CONFIG_SYSTEM",  "system",  "system"),
    ("UNUSED",             "",        "project/.git/config.worktree"),
])  # fmt: skip
def test_where_gits_settings_may_lie(world, monkeypatch, variable, value, file):
    write(Path.home(), {"mine": "B"})
    write(world.root, {file: SET, "project/.git/HEAD": "", "project/B": "", "project/a": ""})
    monkeypatch.setenv(variable, str(world.root / value))
    assert readable(world) == {"a"}


def test_the_systems_settings_can_be_switched_off(world, monkeypatch):
    write(world.root, {"system": "early\n[core]\n# a note\nbare\n"})
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(world.root / "system"))
    assert git_settings(world.project) == {"early": "true", "core.bare": "true"}
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert git_settings(world.project) == {}


@pytest.mark.parametrize(("platform", "is_ignored"), [("linux", False), ("darwin", True)])
def test_case_is_ignored_by_default_only_off_linux(world, platform, is_ignored):
    write(world.project, {".gitignore": "b"})
    with mock.patch("sys.platform", platform):
        ignores = Ignores(world.project)
    assert ignores.ignored(("B",), is_folder=False) == is_ignored


@pytest.mark.parametrize(("size", "is_ignored"), [(MAX_SMALL - 1, False), (MAX_SMALL, True)])
def test_rules_that_are_too_long_hide_everything(world, size, is_ignored):
    write(world.project, {".gitignore": "#" * size})  # a line break joins it to the user's rules
    assert Ignores(world.project).ignored(("a",), is_folder=False) == is_ignored


@pytest.mark.parametrize("condition", ["gitdir:~/work/.git", "gitdir:./work/", "hasconfig:remote.*.url:X/a"])
def test_a_condition_that_holds(condition):
    home = Path.home().resolve()
    config = '[include]\npath = none\n[remote "origin"]\nurl = X/a\n'
    write(home, {"work/.git/HEAD": "", "work/.git/config": config, "inc": SET})
    write(home, {".gitconfig": f'[includeIf "{condition}"]\npath = inc'})
    assert git_settings(home / "work")["core.excludesfile"] == "~/mine"


@pytest.mark.parametrize(("files", "left"), [
    ({"~/.gitconfig": "[include]\npath = .gitconfig\n" + SET},                 set()),  # a loop of includes ends
    ({"~/.gitconfig": SET},                                                    set()),  # in no repository too
    ({"~/.gitconfig": '[includeIf "gitdir:*"]\npath = inc', "~/inc": SET},     {"B", "sub/B"}),
    ({"sub/.git/HEAD": "", "sub/.git/config": SET},                            {"B"}),  # a checkout inside the project
    ({"sub/.git/HEAD": "", "~/.gitconfig": '[includeIf "gitdir:~/work/sub/"]\npath = inc', "~/inc": SET}, {"B"}),
])  # fmt: skip
def test_a_project_that_is_no_repository(world, files, left):
    home = Path.home().resolve()
    write(home, {"mine": "B", "work/B": "", "work/sub/B": ""})
    write(home, {name[2:] if name.startswith("~/") else f"work/{name}": text for name, text in files.items()})
    assert readable(world, home / "work") == left


@pytest.mark.parametrize(("pattern", "name", "for_bash", "for_git"), [
    ("[a-a]",   "a",    True,   True),
    ("[b-a]",   "b",    False,  True),  # git keeps the first character of a range that runs backwards
    ("?\\",     "c\\",  True,   False),  # to git, a backslash at the end is malformed
    ("[ab]",    "X",    False,  False),
    ("?\\\\ ",  "c\\",  False,  True),  # git drops a space at the end, and this one is not escaped
])  # fmt: skip
def test_where_bash_and_git_differ(pattern, name, for_bash, for_git):
    assert bool(bash_pattern(pattern).fullmatch(name)) == for_bash
    assert bool(GitPattern(pattern).match_file(name)) == for_git


def test_a_nul_in_gits_settings_is_passed_over(world):
    write(Path.home(), {"mine": "B", "inc": SET, ".gitconfig": "[include]\npath = in\0c"})
    write(world.project, {"B": "", "a": ""})
    assert readable(world) == {"a"}


def test_a_linked_ignore_file_is_not_followed(world, project):
    write(world.outside, {"rules": "B"})
    (project / ".gitignore").symlink_to(world.outside / "rules")
    assert "B" in readable(world)


@pytest.mark.parametrize(("glob", "count"), [("{a,b}" * 3, 8), ("{a,b}" * 7, 100), ("{a,b}" * 8, 2), ("{a,b", 1)])
def test_the_work_on_braces_is_bounded(glob, count):
    assert len(expand_braces(glob)) == count


def test_a_project_below_the_top_keeps_the_checkouts_rules(world, project):
    write(project, {".gitignore": "/ab/b/1"})
    assert readable(world, project / "ab") == not_ignored(project / "ab") == {"a", "b/a"}


@pytest.mark.parametrize(("rules", "is_readable"), [
    ("*a" * 14 + "*b", True), ("*a" * 2000 + "*[b]", True), ("**/" * 500 + "[b]", True), ("**/*a*/" * 30 + "[b]", True),
    ("[" * 500_000, True), ("".join(f"name-{n}*\n" for n in range(50_000)), True),
    ("# too long to read whole\n" * 50_000, False),
], ids=range(7))  # fmt: skip
def test_no_rules_hang_the_checker(world, rules, is_readable):
    write(world.project, {".gitignore": rules, ".git/HEAD": "", ".git/config": "[include]\n" + "path = config\n" * 9})
    path = world.project.joinpath(*["a" * 200] * (2 if len(rules) > 10_000 else 40))
    assert Scope(world.project, world.memory, Settings()).rule_against(path) == ("" if is_readable else "read.ignored")


@pytest.mark.parametrize("path", ["credentials/id_rsa", "credentials/.env", ".env", "tls.key"])
def test_no_ignore_rule_opens_a_credential_file(world, path):
    write(world.project, {".gitignore": f"!credentials/\n!{path}\n!*"})
    assert Scope(world.project, world.memory, Settings()).rule_against(world.project / path) == "read.credential"
