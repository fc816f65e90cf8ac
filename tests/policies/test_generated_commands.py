"""Commands that Hypothesis makes up. Only printf is ever run, by bash, to compare its words with the plan's."""

import shutil
import subprocess

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dreamward.policies.reads import Scope
from dreamward.policies.shell.commands import CommandPolicy
from dreamward.settings.schema import Settings
from support.world import World, write


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("generated").resolve()).policy_fixture()
    write(world.project, {f"names/{name}": "" for name in ("a", "b", "ab", "a b", "-o", ".h", "[a]", "é", "B", "d/a")})
    (world.project / "loop").symlink_to("loop")
    return CommandPolicy(Scope(world.project, world.memory, Settings()), may_delete=True)


PIECES = st.one_of(
    st.text("ab-_=:,.%+@^é中#]", min_size=1, max_size=3),
    st.text('ab $`\\"*?[]{}~;|&<>()#\n\té', max_size=4).map(lambda text: f"'{text}'"),
    st.lists(
        st.sampled_from(["a", " ", "'", "*", ";", "\\\\", '\\"', "\\$", "\\`", "\\a", "\\\n", "$ ", "{a,b}"]),
        max_size=3,
    ).map(lambda parts: f'"{"".join(parts)}"'),
    st.sampled_from([" ", "$", "*", "'", '"', "\\", ";", "a", "\n", "#", "["]).map(lambda character: f"\\{character}"),
    st.sampled_from(["*", "?", "[ab]", "[!a]", "[a-c]", "[[:upper:]]", "[", "d/", "*/", "{}", "{a}"]),
)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@settings(max_examples=400)
@given(st.lists(st.lists(PIECES, min_size=1, max_size=4).map("".join), min_size=1, max_size=4))
def test_the_plans_words_are_bashs(policy, words):
    assume(not any(word.replace("\\\n", "").startswith("#") for word in words))  # the rest would be a comment
    command = f"cd names; printf '%s\\0' x {' '.join(words)}"
    verdict = policy.judge(command)
    if not verdict.allowed:
        assert verdict.rule in ("shell.braces", "read.outside"), verdict
        return
    project = policy.scope.project
    bash = subprocess.run(["bash", "-c", command], cwd=project, capture_output=True, env={"LC_ALL": "C.UTF-8"})
    assert list(policy.plan(command)[1].stages[0].words[2:]) == bash.stdout.decode().split("\0")[:-1]


FRAGMENTS = [
    *"$`'\"\\(){}[]<>|&;*?!#~=\n -",
    "ls",
    "git",
    "log",
    "rm",
    "cd",
    "2>&1",
    "find",
    "sed",
    "-n",
    "..",
    "/",
    "\ud800",
]


@settings(max_examples=600)
@given(
    st.text() | st.lists(st.sampled_from(FRAGMENTS)).map("".join) | st.lists(st.sampled_from(FRAGMENTS)).map(" ".join)
)
def test_the_checker_always_answers(policy, text):
    verdict = policy.judge(text)
    assert verdict.rule
    assert verdict.reason
    assert verdict.allowed == (verdict.rule in ("shell.reads", "shell.deletes"))
