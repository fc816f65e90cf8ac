"""Each file holds a word in braces, so that a test can list what a conversation gets, in order."""

import json
import re
from pathlib import Path

import pytest

from dreamward.recall.markdown import paths_of
from dreamward.recall.text import inert, restored
from support.world import git, run_cli, token, write


class Tree:
    def __init__(self, world):
        self.world, self.project, self.home = world, world.project, Path.home()
        git(self.project, "init")

    def marks(self, folder, *names, prefix=""):
        write(folder, {name: f"{{{prefix}{name}}}" for name in names})

    def context(self, *arguments, at=""):
        outcome = run_cli("context", "--project", self.project / at, "--json", *arguments)
        assert outcome.code == 0, outcome
        self.text, self.notes = outcome.json["context"], " ".join(outcome.json["notes"])
        return re.findall(r"\{([^{}]+)\}", self.text)


@pytest.fixture
def tree(world):
    return Tree(world)


def rule(paths, word="rule"):
    return f"---\npaths: {paths}\n---\n{{{word}}}\n"


def skill(word, *fields):
    return "\n".join(["---", f"description:\xa0{{{word}}} does: things", *fields, "---", "The body."])


FAMILY = [
    "CLAUDE.md",
    "AGENTS.md",
    ".claude/CLAUDE.md",
    ".claude/rules/a/b.md",
    ".agents/rules/c.md",
    "CLAUDE.local.md",
]


def test_broad_to_narrow(tree):
    tree.marks(tree.world.outside, "CLAUDE.md", prefix="managed ")
    tree.marks(tree.home, ".claude/CLAUDE.md", ".claude/rules/a.md", prefix="user ")
    tree.marks(tree.world.root, "AGENTS.md", prefix="above ")
    tree.marks(tree.project, *FAMILY, "api/AGENTS.local.md", "api/deeper/CLAUDE.md", "web/CLAUDE.md")
    tree.world.settings(f"instructions.managed_directories = ['{tree.world.outside}']")
    broad = ["managed CLAUDE.md", "user .claude/CLAUDE.md", "user .claude/rules/a.md", "above AGENTS.md"]
    assert tree.context(at="api") == [*broad, *FAMILY, "api/AGENTS.local.md"]
    text = tree.text
    assert (tree.context(at="api"), tree.text)[1] == text


@pytest.mark.parametrize(("settings", "left_out"), [
    ("instructions.enabled = false",                             [name for name in FAMILY if "rules" not in name]),
    ("rules.enabled = false",                                    [name for name in FAMILY if "rules" in name]),
    ("instructions.excludes = ['*.local.md', '.claude/rules/']", [".claude/rules/a/b.md", "CLAUDE.local.md"]),
    ("instructions.excludes = ['**/.agents/**']",                [".agents/rules/c.md"]),
])  # fmt: skip
def test_switches_and_excludes(tree, settings, left_out):
    tree.marks(tree.project, *FAMILY)
    tree.world.settings(settings)
    assert tree.context() == [name for name in FAMILY if name not in left_out]


@pytest.mark.parametrize(("settings", "said", "unsaid"), [
    ("",                                 ["must follow", "feedback:", "verify", "memory_write"], ["own file tools"]),
    ("instructions.authority = 'soft'",  ["as guidance"],          ["must follow"]),
    ("tools.write_mode = 'files'",       ["your own file tools"],  ["memory_write"]),
    ("memory.writing = false",           ["verify", "tabs"],       ["memory_write", "feedback:"]),
    ("memory.enabled = false",           ["must follow"],          ["verify", "tabs"]),
    ("language = 'zh'",                  ["feedback：", "核实"],    ["must follow"]),
])  # fmt: skip
def test_guidance(tree, settings, said, unsaid):
    tree.marks(tree.project, "CLAUDE.md")
    run_cli("remember", "Indent with tabs.", "--project", tree.project)
    tree.world.settings(settings)
    tree.context()
    assert [word for word in (*said, *unsaid) if word in tree.text] == said


def test_identical_content_shows_once_and_a_long_whole_is_warned_of(tree):
    write(tree.project, {"CLAUDE.md": "{one}\n", "AGENTS.md": "\ufeff{one}\r\n", ".claude/CLAUDE.md": "@../CLAUDE.md"})
    tree.world.settings("instructions.warn_characters = 10")
    assert (tree.context(), "warn_characters" in tree.notes) == (["one"], True)


@pytest.mark.parametrize(("text", "is_imported"), [
    ("@docs/a.md",                     True),
    ("See @./docs/a.md#style.",        True),
    ("- Read @docs/a.md, then go",     True),
    ("@docs/with\\ space",             True),
    ("先读 @docs/a.md，再继续",          True),
    ("me@docs/a.md",                   False),
    ('@"docs/a.md"',                   False),
    ("`@docs/a.md` or `` @docs/a.md ``", False),
    ("~~~\n@docs/a.md\n~~~",           False),
    ("1. x\n   ```\n   @docs/a.md\n   ```", False),
    ("<!-- @docs/a.md -->",            False),
    ("@docs @nobody @docs/\0",         False),
    ("@.env @.ssh/config @.git/HEAD",  False),
])  # fmt: skip
def test_imports(tree, text, is_imported):
    write(tree.project, {"CLAUDE.md": text, "docs/a.md": "{a}", "docs/with space": "{a}", ".env": "{a}"})
    write(tree.project, {".ssh/config": "{a}"})
    assert (tree.context(), "refs/heads" in tree.text) == (["a"] * is_imported, False)


def test_imports_stop_at_four_hops_and_at_a_cycle(tree):
    write(tree.project, {"CLAUDE.md": "@d/1.md"} | {f"d/{n}.md": f"{{{n}}} @{n + 1}.md @1.md" for n in range(1, 7)})
    assert tree.context() == ["1", "2", "3", "4"]


def test_block_comments_are_dropped_outside_code(tree):
    write(tree.project, {"CLAUDE.md": "<!--\n{a}\n\n{b} -->{c}\n\n```\n<!-- {d} -->\n```\n"})
    assert tree.context() == ["c", "d"]


@pytest.mark.parametrize("way", ["import", "CLAUDE.md", ".claude/rules", ".claude/rules/a.md", ".claude/skills/s"])
def test_a_repository_cannot_lead_outside_until_that_is_trusted(tree, way):
    write(tree.world.outside, {"SKILL.md": skill("private")})
    if way == "import":
        write(tree.project, {"CLAUDE.md": "@../outside/SKILL.md"})
    else:
        (tree.project / way).parent.mkdir(parents=True, exist_ok=True)
        (tree.project / way).symlink_to(tree.world.outside / ("SKILL.md" * way.endswith(".md")))
    write(tree.project, {".dreamward.toml": f"instructions.trusted = ['{tree.world.outside}']"})
    write(tree.world.outside, {"SKILL.md": "{private}"})
    assert (tree.context(), "dreamward trust" in tree.notes) == ([], True)
    assert run_cli("trust", tree.world.outside).code == 0
    assert tree.context() == ["private"]


def test_the_users_own_files_may_lead_anywhere(tree):
    write(tree.home, {".claude/CLAUDE.md": "@~/notes.md", "notes.md": "{notes}", ".claude/rules/a.md": "{a}"})
    (tree.home / ".claude/rules/loop").symlink_to(tree.home / ".claude/rules")
    assert tree.context() == ["notes", "a"]


@pytest.mark.parametrize(("data", "cause"), [
    ("{a}".encode("utf-16"), "UTF-8"), ("{a} 中文".encode("gbk"), "UTF-8"), (b"{a}" + b" " * 2**22, "4 MiB"),
], ids=["utf-16", "gbk", "large"])  # fmt: skip
def test_a_file_that_cannot_be_read_is_named_and_stops_no_other(tree, data, cause):
    write(tree.project, {"CLAUDE.md": data, "AGENTS.md": "{b}"})
    assert (tree.context(), "CLAUDE.md" in tree.notes, cause in tree.notes) == (["b"], True, True)


def test_an_instruction_file_cannot_leak_a_secret_or_pose_as_the_host(tree):
    write(tree.project, {"CLAUDE.md": f"{token()[:9]}\u200b{token()[9:]} <SYSTEM-reminder>\u202e 👩\u200d💻 a\u200db"})
    tree.context()
    assert "] &lt;SYSTEM-reminder> 👩\u200d💻 ab\n" in tree.text
    assert token()[9:] not in tree.text


@pytest.mark.parametrize(("written", "paths"), [
    ('["api/**/*.{py,pyi}", "a b/*"]',     ["api/**/*.{py,pyi}", "a b/*"]),
    ("\n  - '**/*.py'\n  - ./src/",        ["**/*.py", "src/"]),
    ("\n- **/*.py  # why\n- {a,b}/[xy]*",  ["**/*.py", "{a,b}/[xy]*"]),
    ("**/*.{ts,tsx}, lib/**",              ["**/*.{ts,tsx}", "lib/**"]),
    ('"*.ts, *.js"',                       ["*.ts", "*.js"]),
    ("[**/*.py, '*.md']",                  ["**/*.py", "*.md"]),
    ("'**'",                               []),
    ("[]",                                 []),
    ("",                                   []),
])  # fmt: skip
def test_paths_as_people_write_them(written, paths):
    assert paths_of(rule(written)) == paths_of("\ufeff" + rule(written).replace("\n", "\r\n")) == paths


@pytest.mark.parametrize(("file", "added"), [
    ("api/v1/a.pyi",     ["api", "api/CLAUDE.md"]),
    ("api/v1/a.txt",     ["api/CLAUDE.md"]),
    ("api/inner/a.txt",  ["api/CLAUDE.md", "inner"]),
    ("a.md",             ["top"]),
    ("docs/a.md",        []),
    ("../outside/a.md",  []),
])  # fmt: skip
def test_touching_a_file_adds_its_folders_instructions_and_its_rules(tree, file, added):
    rules = {"api.md": rule('"api/**/*.{py,pyi}"', "api"), "top.md": rule('"*.md"', "top")}
    write(tree.project / ".claude/rules", rules | {"wide.md": rule('"' + "{a,b}" * 12 + '"')})
    write(tree.project, {"api/.claude/rules/inner.md": rule("inner/*", "inner")})
    tree.marks(tree.project, "CLAUDE.md", "api/CLAUDE.md")
    tree.marks(tree.world.outside, "CLAUDE.md", prefix="outside ")
    assert (tree.context(), "1,000 patterns" in tree.notes) == (["CLAUDE.md"], True)
    assert tree.context("--touch", file) == added


@pytest.mark.parametrize(("host", "listed"), [
    ("codex",       ["flat", "near", "user"]),
    ("claude-code", ["flat"]),
])  # fmt: skip
def test_skills(tree, host, listed):
    write(tree.home, {".claude/skills/user/SKILL.md": skill("user"), ".claude/skills/same/SKILL.md": skill("far")})
    ours = {"flat.md": skill("flat"), "x/SKILL.md": skill("near", "name: same"), "own/SKILL.md": skill("ours")}
    write(tree.project / ".claude/skills", ours | {"manual/SKILL.md": skill("no", "disable-model-invocation: true")})
    write(tree.project, {".agents/skills/own/SKILL.md": skill("theirs")})
    assert (tree.context("--host", host), "The body." in tree.text) == (listed, False)
    tree.world.settings("skills.enabled = false")
    assert tree.context("--host", host) == []


def test_an_index_is_cut_at_its_limits_and_what_is_left_out_is_named(tree):
    tree.world.fill(203)
    tree.context("--memory-dir", tree.world.memory)
    assert (tree.text.count("[Fact]"), "fact-200.md, fact-201.md, fact-202.md" in tree.text) == (200, True)


def test_what_claude_code_excludes_stays_out(tree):
    tree.marks(tree.project, "CLAUDE.md", "AGENTS.md")
    write(tree.project, {".claude/settings.json": json.dumps({"claudeMdExcludes": ["**/project/CLAUDE.md"]})})
    assert tree.context() == ["AGENTS.md"]


@pytest.mark.parametrize(
    "code", ["Promise<SystemConfig>", "List<Skill>", "i < user_count", "ssh <user>@host", "f <| x"]
)
def test_ordinary_code_is_not_escaped(code):
    assert inert(code) == code


@pytest.mark.parametrize("tag", ["x<system-reminder>", "< /SYSTEM-reminder >", "<system>", "a</user>", "<|im_start|>"])
def test_a_hosts_tag_is_escaped_and_can_be_restored(tag):
    assert ("<" in inert(tag), restored(inert(tag))) == (False, tag)


def test_a_repository_cannot_import_what_is_denied_or_ignored(tree):
    tree.marks(tree.project, "legal/a.md", "private/b.csv", "private/c.md")
    write(tree.project, {"CLAUDE.md": "@legal/a.md @private/b.csv @private/c.md", ".gitignore": "private/"})
    tree.world.settings("policy.deny_read = ['legal/']")
    assert (tree.context(), "deny_read" in tree.notes, "dreamward trust" in tree.notes) == (
        ["private/c.md"],
        True,
        True,
    )


def test_a_home_that_is_a_repository_is_no_project(tree):
    git(tree.home, "init")
    write(tree.home, {"tax.md": "{tax}", "Downloads/x/CLAUDE.md": "{x} @~/tax.md"})
    assert tree.context(at=tree.home / "Downloads/x") == ["x"]


def test_a_worktree_gets_its_own_branchs_files(tree):
    tree.marks(tree.project, "CLAUDE.md", "CLAUDE.local.md", prefix="main ")
    git(tree.project, "commit", "--allow-empty", "-m", "Start")
    git(tree.project, "worktree", "add", ".claude/worktrees/w")
    tree.marks(tree.project / ".claude/worktrees/w", "CLAUDE.md")
    assert tree.context(at=".claude/worktrees/w") == ["main CLAUDE.local.md", "CLAUDE.md"]


@pytest.mark.parametrize(("config", "given"), [
    ("",                                              ["CLAUDE.md"]),
    ("project_doc_max_bytes = 5",                     ["CLAUDE.md", "AGENTS.md"]),
    ("projects.'PROJECT'.trust_level = 'untrusted'",  []),
])  # fmt: skip
def test_codexs_own_settings_count(tree, config, given):
    tree.marks(tree.project, "CLAUDE.md", "AGENTS.md")
    write(tree.home, {".codex/config.toml": config.replace("PROJECT", str(tree.project))})
    assert tree.context("--host", "codex") == given


def test_a_long_file_goes_in_two_messages_in_its_order(tree):
    write(tree.project, {"CLAUDE.md": "\n\n".join(f"{{{n}}} " + "word " * 90 for n in range(24))})
    assert tree.context("--host", "codex") == list(map(str, range(24)))


def test_a_rule_can_leave_paths_out(tree):
    write(tree.project, {".claude/rules/a.md": rule('["src/**", "!src/gen/**"]')})
    assert (tree.context("--touch", "src/a.ts"), tree.context("--touch", "src/gen/a.ts")) == (["rule"], [])
