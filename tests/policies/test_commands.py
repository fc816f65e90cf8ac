"""Verdicts and plans. Nothing here runs a command, so these tests are safe against a broken policy."""

import pytest

from dreamward.policies.reads import Scope
from dreamward.policies.shell.commands import CommandPolicy
from dreamward.policies.shell.programs import RULES
from dreamward.settings.schema import Settings
from support.world import World, lines_of, write

LABELLED = lines_of("policy/commands.jsonl") + lines_of("policy/commands-more.jsonl")


@pytest.fixture(scope="module")
def fixture(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("policy").resolve()).policy_fixture()
    write(world.project, {f"names/{name}": "" for name in ("a", "b", "ab", "a b", "-o", ".h", "[a]", "é", "B", "d/a")})
    (world.project / "loop").symlink_to("loop")
    (world.project / "out").symlink_to(world.outside)
    (world.memory / "linked").symlink_to("archive")
    return world


@pytest.fixture
def policy(fixture):
    return CommandPolicy(Scope(fixture.project, fixture.memory, Settings()), may_delete=True)


@pytest.fixture
def judge(fixture, policy):
    return lambda command: policy.judge(fixture.filled_in(command))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return World(tmp_path_factory.mktemp("labelled").resolve()).policy_fixture()


def test_labelled_cases(plain):
    policy = CommandPolicy(Scope(plain.project, plain.memory, Settings()), may_delete=True)
    verdicts = [(case, policy.judge(plain.filled_in(case["command"])).to_json()) for case in LABELLED]
    assert [(case, verdict) for case, verdict in verdicts if verdict["verdict"] != case["verdict"]] == []
    assert [verdict for _, verdict in verdicts if "None" in verdict["reason"]] == []


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_each_rules_own_examples(judge, rule):
    assert rule.allows
    assert rule.denies
    assert [judge(command) for command in rule.allows if not judge(command).allowed] == []
    assert [command for command in rule.denies if judge(command).allowed] == []


@pytest.mark.parametrize(("command", "rule"), [
    ("printf a'${'",                        "shell.reads"),  # bashlex never returns on this
    ("echo 'a'$(ls)'b'",                    "shell.substitution"),  # bashlex misses this
    ("echo a'$(x)'",                        "shell.reads"),  # and sees one here
    ("echo $\\\n(ls)",                      "shell.substitution"),
    ('echo $"x"',                           "shell.substitution"),
    ("echo $[1]",                           "shell.substitution"),
    ('grep "end$" README.md',               "shell.reads"),
    ("ls &&\n  pwd # a note\n\nls\n",       "shell.reads"),
    ("ls &",                                "shell.operator"),
    ("ls |& cat",                           "shell.operator"),
    ("! ls",                                "shell.compound"),
    ("if ls; then ls; fi",                  "shell.compound"),
    ("A=1 ls",                              "shell.assignment"),
    ("cat <<< x",                           "shell.redirection"),
    ("ls 2>&1 >x",                          "shell.redirection"),
    ("ls 2>/dev/null2",                     "shell.redirection"),
    ("cat < .e*",                           "shell.redirection"),
    ("cat ~/x",                             "shell.tilde"),
    ("echo a=~",                            "shell.tilde"),
    ("echo {1..3}",                         "shell.braces"),
    ("git show HEAD@{0}",                   "shell.reads"),
    ("'git log'",                           "shell.program"),
    ("git",                                 "shell.program"),
    ("/bin/ls",                             "shell.program"),
    ("l?",                                  "shell.program"),
    ("# nothing",                           "shell.empty"),
    ("cd names; sort -*",                   "shell.flag"),  # a match named -o
    ("cat loop/../out/secret.md",           "read.outside"),
    ("cat out/../outside/secret.md",        "read.outside"),
    ("echo out/*",                          "read.outside"),
    ("echo */../../*",                      "read.outside"),
    ("cat build/out.txt",                   "read.ignored"),
    ("grep -r KEY build",                   "read.ignored"),
    ("rg -g build KEY",                     "read.ignored"),
    ("ls -la .env build .git",              "shell.reads"),  # names may show
    ("ls || cd {memory}; rm old.md",        "shell.cd_unsure"),
    ("ls && cd {memory} && rm old.md",      "shell.deletes"),
    ("rm {memory}/linked/2026-01-02.md",    "write.link"),
    ("rm {memory}/memory.MD",               "write.index"),
    ("rm {memory}/daily/2026-01-02.md",     "write.journal"),
    ("rm {memory}/archive",                 "write.not_markdown"),
    ("rm {memory}/.hidden.md",              "write.hidden"),
    ("rm",                                  "shell.value"),
    ("cd {memory} && git log",              "shell.git_outside"),
    ("git show HEAD:src/../.env",           "read.credential"),
    ("git show HEAD:build/out.txt",         "read.ignored"),
    ("git log -p -- ':(top).env'",          "read.credential"),
    ("git log --pretty=mine",               "shell.value"),  # an alias from the repository's config
    ("git log --format='% G?'",             "shell.value"),
    ("echo if a=b 2 - done",                "shell.reads"),
    ("ls 2>&-",                             "shell.redirection"),
    ("ls 2>&1x",                            "shell.redirection"),
    ("cat 0< README.md",                    "shell.reads"),
    ("git blame ':!x/../.env'",             "shell.git_object"),
    ("git blame -- ':^x/../.env'",          "shell.git_object"),
    ("git diff -- ':!../outside/x' src",    "read.outside"),
    ("git log -p ':(exclude)out/x'",        "read.outside"),
    ("git diff ':^../memory/old.md' src",   "shell.git_outside"),
    ("git diff -- . ':!.env'",              "shell.reads"),
    ("git grep x -- ':/.env'",              "read.credential"),
    ("git grep x -- ':(icase).ENV'",        "read.credential"),
    ("git grep x -- ':(attr:a)'",           "shell.git_object"),
    ("git show 'HEAD:README.md..HEAD@{1}'", "shell.git_object"),
    ("git show HEAD:README.md...HEAD",      "shell.git_object"),
    ("git show HEAD:README.md..HEAD:src",   "shell.git_object"),
    ("git show HEAD~1..HEAD:README.md",     "shell.git_object"),
    ("git show 'HEAD:.env^!'",              "shell.git_object"),
    ("git show :0:README.md",               "shell.git_object"),
    ("git show 'HEAD@{1}:README.md'",       "shell.reads"),
    ("git log 'HEAD@{2026-01-01 10:00}'",   "shell.reads"),
    ("cd build && rg KEY",                  "read.ignored"),
    ("cd build && ls | rg out",             "shell.reads"),
    ("grep -r KEY b*",                      "read.ignored"),  # it matches nothing else
    ("grep -r KEY .*",                      "read.credential"),
    ("x" * 5000,                            "shell.too_long"),
])  # fmt: skip
def test_the_rule_that_decides(judge, command, rule):
    assert judge(command).rule == rule


def test_settings_narrow_the_programs(fixture):
    scope = Scope(fixture.project, fixture.memory, Settings())
    policy = CommandPolicy(scope, may_delete=False, denied_programs=("git log", "find"))
    commands = ("git log", "find .", "git status", f"rm {fixture.memory}/old.md")
    assert [policy.judge(c).rule for c in commands] == [
        "shell.program",
        "shell.program",
        "shell.reads",
        "write.no_delete",
    ]
