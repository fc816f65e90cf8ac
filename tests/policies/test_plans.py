"""What an allowed command becomes, and what a denial says. Nothing here runs a command."""

import os

import pytest

from dreamward.policies.reads import Scope
from dreamward.policies.shell import globs
from dreamward.policies.shell.commands import CommandPolicy
from dreamward.policies.shell.git_words import GIT_ROLES, commit_of
from dreamward.policies.shell.programs import RULES, SHAPES, _rule, rules_in_force
from dreamward.policies.shell.searches import searched_folders
from dreamward.settings.schema import Settings
from support.world import World, write


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("plans").resolve()).policy_fixture()
    write(world.project, {f"names/{name}": "" for name in ("a", "b", "*", ".h", ":c", "d/a")})
    write(world.project, {"lib/.gitignore": "cache/\n", "lib/a.py": "", "lib/cache/deep/only-here.txt": ""})
    write(world.project, {"logs/.gitignore": "*.log\n", "logs/a.md": "", "logs/b.log": ""})
    write(world.project, {"odd/a[": "", "odd/-/a": "", "odd/-/aX/b": "", "odd/a\nb/c": "", "lib/cache/X.txt": ""})
    (world.project / "odd/door").symlink_to("../src")
    (world.outside / "way").symlink_to(world.project)
    return world


@pytest.fixture(scope="module")
def policy(world):
    return CommandPolicy(Scope(world.project, world.memory, Settings()), may_delete=True)


def spelt(stage, project):
    """Its flags as they are passed, and each operand as `role(word)` or `role(word>path)`."""

    def operand(one):
        return f"{one.role}({one.word}>{os.path.relpath(one.path, project)})" if one.path else f"{one.role}({one.word})"

    words = [stage.rule, *(word for flag in stage.flags for word in flag.words())]
    return " ".join([*words, *map(operand, stage.operands), *([operand(stage.stdin)] if stage.stdin else [])])


@pytest.mark.parametrize(("command", "stage"), [
    ("head -5 README.md",                "head -n 5 file(README.md>README.md)"),
    ("head -3c -",                       "head -c 3 file(-)"),
    ("tail +2l",                         "tail -n +2"),
    ("tail -qn2 --bytes 3",              "tail -q -n 2 --bytes=3"),
    ("grep -12nA3 x -",                  "grep -C 12 -n -A 3 pattern(x) tree(-)"),
    ("grep src -e -x",                   "grep -e-x tree(src>src)"),
    ("grep --color x -- -v",             "grep --color pattern(x) tree(-v>-v)"),
    ("date -Ihours",                     "date -Ihours"),
    ("wc -",                             "wc measured(-)"),
    ("cmp - README.md 1",                "cmp plain(-) plain(README.md>README.md) number(1)"),
    ("tr -d a -s < README.md",           "tr -d text(a) text(-s) stdin(README.md>README.md)"),
    ("echo -n -- a",                     "echo text(-n) text(--) text(a)"),
    ("printf -- -%s -v",                 "printf printf_format(-%s) text(-v)"),
    ("find -P src -mtime -2",            "find -mtime -2 text(-P) name(src>src)"),
    ("find ! -empty",                    "find ! -empty"),
    ("find \\( -empty \\)",              "find ( -empty )"),
    ("find , \\)",                       "find , )"),
    ("find \\) ,",                       "find ) ,"),
    ("sed --help",                       "sed --help"),
    ("sed --version",                    "sed --version"),
    ("cat lib/*",                        "cat file(lib/a.py>lib/a.py) file(lib/cache>lib/cache)"),
    ("rm -f {memory}/old.md",            "rm -f target({memory}/old.md>../memory/old.md)"),
    ("git branch --merged",              "git branch --merged=HEAD"),
    ("git log a --not b",                "git log revision(a) text(--not) revision(b)"),
    ("git log -- --not",                 "git log pathspec(--not>--not)"),
    ("git log gone -- gone",             "git log revision(gone) pathspec(gone>gone)"),
    ("git log -- 'a{b'",                 "git log pathspec(a{b>a{b)"),
    ("git log odd/door",                 "git log pathspec(odd/door>odd/door)"),  # git follows no link
    ("git log ../outside/way/src",       "git log pathspec(src>src)"),
    ("  wc -l",                          "wc -l"),
    ("git show -- gone",                 "git show pathspec(gone>gone)"),
    ("git log '*.py' ./src/",            "git log pathspec(*.py>*.py) pathspec(src/>src)"),
    ("git log lib/*",                    "git log pathspec(lib/a.py>lib/a.py) pathspec(lib/cache>lib/cache)"),
    ("cd names; git log ./:c ../src",    "git log pathspec(./:c>names/:c) pathspec(../src>src)"),
    ("cd src; git log :/lib/a.py :^a",   "git log pathspec(:(top)lib/a.py) pathspec(:(exclude,top)src/a)"),
    ("cd src; git log ':(top,icase,)a'", "git log pathspec(:(icase,top)a)"),
    ("cd src; git show @:a @:./a",       "git show object(@:a>a) object(@:./a>src/a)"),
    ("cd src; git show @:../a",          "git show object(@:../a>a)"),
])  # fmt: skip
def test_each_word_gets_its_role(world, policy, command, stage):
    assert spelt(policy.plan(world.filled_in(command))[-1].stages[0], world.project) == world.filled_in(stage)


@pytest.mark.parametrize(("text", "words"), [
    ("?",                   ["*", "a", "b", "d"]),
    ("[ab] [",              ["a", "b", "["]),
    ("../odd/[a][ a#b=~",   ["../odd/a[", "a#b=~"]),
    ("../odd/-/aX/*",       ["../odd/-/aX/b"]),
    ("../odd/'a\nb'/*",     ["../odd/a\nb/c"]),
    ("'*'* \\** '?'",       ["*", "*", "?"]),
    ("*h .* \\.?",          ["*h", ".h", ".h"]),
    ("*'/'a no/*",          ["d/a", "no/*"]),
    ("{memory}/*/2*",       ["{memory}/archive/2026-01-02.md"]),  # a file that links outside is not looked into
    ("../../memory/*/2*",   ["../../memory/archive/2026-01-02.md"]),
    ("X\\\nY\tZ",           ["XY", "Z"]),
    ('a\\;b "\\X\\$"',      ["a;b", "\\X$"]),
    ('"a$\\|b" a$ a#b #c',  ["a$\\|b", "a$", "a#b"]),
    ("'' {a} ''#",          ["", "{a}", "#"]),
])  # fmt: skip
def test_quotes_and_wildcards(world, policy, text, words):
    stage = policy.plan(world.filled_in(f"cd names; echo {text}"))[1].stages[0]
    assert list(stage.words[1:]) == [world.filled_in(word) for word in words]


@pytest.mark.parametrize(("command", "steps"), [
    ("ls 2>&1 | wc 2>/dev/null || pwd",  [(";", ".", "merge", "drop"), ("||", ".", "show")]),
    ("cd src && ls\npwd",                [(";", ".", "show"), ("&&", "src", "show"), (";", "src", "show")]),
    ("cd src || cd ..; ls",              [(";", ".", "show"), ("||", "src", "show"), (";", "src", "show")]),
    ("ls X\npwd",                        [(";", ".", "show"), (";", ".", "show")]),
    ("ls | \n wc",                       [(";", ".", "show", "show")]),
])  # fmt: skip
def test_each_step_has_its_joint_folder_and_errors(world, policy, command, steps):
    assert [
        (step.joint, os.path.relpath(step.stages[0].cwd, world.project), *(stage.errors for stage in step.stages))
        for step in policy.plan(command)
    ] == steps


@pytest.mark.parametrize(("command", "folders"), [
    ("grep x src",                        []),
    ("grep -d skip x src",                []),
    ("grep -r x src README.md lib",       ["src", "lib"]),
    ("grep --recursive x",                [""]),
    ("grep -d recurse x",                 [""]),
    ("grep --directories=recurse x",      [""]),
    ("ls | grep -r x",                    [""]),
    ("rg x",                              [""]),
    ("ls | rg x",                         []),
    ("rg x < README.md",                  []),
    ("ls | rg --files",                   [""]),
    ("rg --help",                         []),
    ("rg --version",                      []),
    ("rg --type-list",                    []),
])  # fmt: skip
def test_which_folders_a_search_is_given(policy, command, folders):
    [step] = policy.plan(command)
    found = searched_folders(step.stages[-1], piped=len(step.stages) > 1)
    assert [(folder.role, folder.word) for folder in found] == [("tree", word) for word in folders]


@pytest.mark.parametrize(("command", "rule", "says"), [
    ("echo 'a",                           "shell.unclosed",     "open"),
    ("echo a\\",                          "shell.unclosed",     "open"),
    ("(ls)",                              "shell.compound",     "Subshells"),
    ("ls | | ls",                         "shell.syntax",       "simple"),
    ("< README.md",                       "shell.empty",        "no command"),
    ("ls & ls",                           "shell.operator",     "& is not"),
    ("ls 2> x",                           "shell.redirection",  "redirection 2>x is"),
    ("ls > x",                            "shell.redirection",  "redirection >x is"),
    ("cat << a",                          "shell.redirection",  "redirection << is"),
    ("echo a{b,c}",                       "shell.braces",       "a{b,c} uses"),
    ("echo {a},b}",                       "shell.braces",       "{a},b} uses"),
    ("echo {a,{b}}",                      "shell.braces",       "{a,{b}} uses"),
    ("echo \x1b",                         "shell.control",      "U+001B"),
    ("ls '-\n'",                          "shell.flag",         "is not allowed"),
    ("cd",                                "shell.value",        "'cd'"),
    ("cd ''",                             "shell.cd_missing",   "is"),
    ("cd odd; cd -",                      "shell.cd_missing",   "- is"),  # to bash, the folder before
    ("rm {memory}/link.md/a.md",          "write.link",         "link.md is"),
    ("ls |& cat",                         "shell.operator",     "|& is not"),
    ("cd {memory}; git log",              "shell.git_outside",  "memory is"),
    ("rg -g .env -g '!.env' x",           "read.credential",    ".env"),
    ("rg -g '.en?/' x",                   "shell.reads",        "only reads"),
    ("rg -g X.txt x lib",                 "read.ignored",       "cache"),
    ("awk",                               "shell.program",      "cd, rm."),
    ("git push",                          "shell.program",      "one of: git log, git show,"),
    ("tac -x",                            "shell.flag",         "-x is not allowed. Allowed short flags: -b -r -s."),
    ("pwd --help",                        "shell.flag",         "pwd --help is not allowed"),
    ("git log --help",                    "shell.flag",         "flags: -a -b -B -c -C -D"),
    ("rm -r x",                           "shell.flag",         "rm MEMORY_FOLDER/old.md"),
    ("head -n",                           "shell.value",        "'-n'"),
    ("head -n x",                         "shell.value",        "'x'"),
    ("grep -e",                           "shell.value",        "'-e'"),
    ("uniq a b",                          "shell.operands",     "operand b,"),
    ("sed 1p",                            "shell.needs_flag",   "only with -n."),
    ("git branch a",                      "shell.needs_flag",   "only with --list."),
    ("cd src | ls",                       "shell.piped",        "pipeline"),
    ("cd none",                           "shell.cd_missing",   "none is"),
    ("diff src lib",                      "shell.folder",       "src is"),
    ("diff lib/*",                        "read.ignored",       "lib/cache"),
    ("diff " + "x" * 300,                 "shell.unjudged",     "(File name too long)"),
    ("rm {memory}/o*",                    "shell.rm_glob",      "wildcards"),
    ("rm README.md",                      "shell.rm_outside",   "README.md is"),
    ("rm {memory}/",                      "shell.rm_outside",   "memory/ is"),
    ("rm {memory}/.",                     "shell.rm_outside",   "memory/. is"),
    ("rm {memory}/..",                    "shell.rm_outside",   "memory/.. is"),
    ("git log -L x",                      "shell.git_object",   "x could"),
    ("git log HEAD:README.md",            "shell.git_object",   "HEAD:README.md could"),
    ("git show HEAD:a^b",                 "shell.git_object",   "HEAD:a^b could"),
    ("git show HEAD:../x",                "shell.git_outside",  "HEAD:../x is"),
    ("git log {memory}",                  "shell.git_outside",  "memory is"),
    ("git show HEAD:lib/cache",           "read.ignored",       "lib/cache"),
    ("git log gone.pem",                  "read.credential",    "gone.pem"),  # it may be in the history
    ("cat logs/*",                        "read.ignored",       "logs/b.log"),  # only a folder is passed over
    ("rg -g '*.txt' x",                   "shell.reads",        "only reads"),
    ("rg -g 'ca*/' x lib",                "read.ignored",       "cache"),
    ("rg -g cache/ x lib",                "read.ignored",       "cache"),
    ("rg -g only-here.txt x lib",         "read.ignored",       "cache"),
    ("rg --type-add 'a:{.env,b:c}' x",    "read.credential",    ".env"),
    ("rg --glob-case-insensitive -g .ENV x", "read.credential", ".env"),
    ("rg -g .ENV -g '*.txt' x",           "shell.reads",        "only reads"),
])  # fmt: skip
def test_a_denial_names_its_rule_and_what_broke_it(world, policy, command, rule, says):
    verdict = policy.judge(world.filled_in(command))
    assert verdict.rule == rule
    assert says in verdict.reason


@pytest.mark.parametrize(("length", "says"), [(4096, "only reads"), (4097, "4096")])
def test_the_longest_command(policy, length, says):
    assert says in policy.judge("echo ".ljust(length, "x")).reason


def test_with_all_of_git_denied_the_other_programs_are_offered(policy):
    assert "one of: ls, cat," in CommandPolicy(policy.scope, False, ["git"]).judge("git log").reason


def test_with_every_program_denied_none_is_offered(policy):
    assert "one of: -." in CommandPolicy(policy.scope, False, list(RULES)).judge("ls").reason


def test_only_a_helper_that_may_delete_has_rm():
    assert rules_in_force(True, []).keys() - rules_in_force(False, []).keys() == {"rm"}


@pytest.mark.parametrize(("words", "rule"), [(2, "shell.reads"), (3, "read.too_many")])
def test_the_wildcards_of_a_command_share_one_limit(policy, monkeypatch, words, rule):
    monkeypatch.setattr(globs, "MAX_NAMES", 22)  # a folder counts as ten names, and this one holds one
    verdict = policy.judge("ls src/*;" * words)
    assert (verdict.rule, "22" in verdict.reason) == (rule, not verdict.allowed)


@pytest.mark.parametrize(("word", "commit"), [("HEAD@{10:00}:a", "HEAD@{10:00}"), (":a", "")])
def test_the_commit_of_an_object(policy, word, commit):
    assert commit_of(policy.plan(f"git show '{word}'")[0].stages[0].operands[0]) == commit


def test_a_line_range_carries_its_path(world, policy):
    [flag] = policy.plan("git log -L1,2:src/app.py")[0].stages[0].flags
    assert (flag.value.role, flag.value.path) == ("line_range", world.project / "src/app.py")
    assert (flag.words(), flag.words("a copy")) == (["-L", "1,2:src/app.py"], ["-L", "a copy"])


def test_no_rule_has_a_misspelt_role():
    known = {*SHAPES, *GIT_ROLES, "file", "plain", "tree", "measured", "name", "folder", "target"}
    for rule in RULES.values():
        roles = {*(role.removesuffix("*") for role in rule.operands), *rule.takes.values(), *rule.attached.values()}
        assert roles <= known, rule.name


ENTRY = {"switches": "-a", "takes": {"text": "-b -c"}, "attached": {"word": "-d"}, "allows": [], "denies": []}


@pytest.mark.parametrize(("name", "more", "flags"), [
    ("cat",      {},                     "-a -b -c -d --help --version"),
    ("cat",      {"builtin": True},      "-a -b -c -d"),
    ("cat",      {"in_place": "-e -f"},  "-a -b -c -d -e -f --help --version"),
    ("git log",  {"like": ["merges"]},   "-a -b -c -d --cc --diff-merges"),
])  # fmt: skip
def test_an_entry_becomes_a_rule(name, more, flags):
    rule = _rule(name, ENTRY | more)
    assert (rule.name, rule.flags, rule.takes["-c"], rule.attached) == (name, flags.split(), "text", {"-d": "word"})


def test_an_entry_needs_no_switches():
    assert _rule("pwd", {"builtin": True, "allows": [], "denies": []}).flags == []


def test_a_misspelt_key_is_an_error():
    with pytest.raises(TypeError, match="neds"):
        _rule("cat", ENTRY | {"neds": "-a"})
