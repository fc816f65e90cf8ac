"""The toolbox and the memory tools. No program is started here: `cd` and `rm` are none."""

import anyio
import pytest

from dreamward.memory.draft import Draft, Evidence
from dreamward.memory.folder import read_folder
from dreamward.memory.run import Run
from dreamward.policies.reads import Scope
from dreamward.sandbox.memory_tools import Said
from dreamward.sandbox.tools import TOOLS, Toolbox, schema_of, withdrawn_tools
from dreamward.settings.schema import Settings
from support.cage import Cage, needs_wall
from support.world import token, topic, write

MEMORIES = {
    "MEMORY.md": "- [Deploy](deploy.md) — when\n",
    "Aside.md": "Tabs, not spaces. Tabs!\n",
    "deploy.md": topic("We deploy on Mondays.", description="When to deploy"),
    "pin.md": topic("Stay.", description="Stays", kind="user", extra="pinned: true\n"),
    "daily/2026-01-02.md": "Log.\n",
}


@pytest.fixture
def cage(world):
    write(world.memory, MEMORIES)
    write(world.project, {"README.md": "one\ntwo\n"})
    return Cage(world)


@pytest.mark.parametrize(("tool", "arguments", "answer"), [
    ("memory_list",    {},                                            "MEMORY.md (index)\n"
        "Aside.md (-): Tabs, not spaces.\ndaily/2026-01-02.md (journal)\ndeploy.md (feedback): When to deploy\n"
        "pin.md (user, pinned): Stays"),
    ("memory_search",  {"query": "deploy on Mondays"},                "deploy.md (feedback): When to deploy"),
    ("memory_search",  {"query": "zebra"},                            "(nothing found)"),
    ("memory_read",    {"path": "Aside.md", "other": 1},              MEMORIES["Aside.md"]),
    ("memory_write",   {"path": "./a.md", "content": "A."},           "Staged: create a.md"),
    ("memory_edit",    {"path": "Aside.md", "old": "!", "new": "."},  "Staged: update Aside.md"),
    ("memory_edit",    {"path": "MEMORY.md", "old": MEMORIES["MEMORY.md"], "new": ""},  "Staged: update MEMORY.md"),
    ("memory_delete",  {"path": "./Aside.md", "reason": "Wrong."},    "Staged: delete Aside.md"),
    ("read",           {"path": "README.md", "line": 2},              "two\n"),
    ("read",           {"path": "README.md", "line": None},           "one\ntwo\n"),
    ("glob",           {"pattern": "*.md"},                           "README.md"),
    ("grep",           {"pattern": "tw"},                             "README.md:2:two"),
], ids=range(12))  # fmt: skip
def test_answers(cage, tool, arguments, answer):
    assert cage(tool, **arguments) == answer
    assert cage.rule == ""


@pytest.mark.parametrize(("tool", "arguments", "rule", "says"), [
    ("launch",         {},                                               "tools.unknown",    "launch. Use one of: "
        "memory_list, memory_read,"),
    ("memory_edit",    {"path": "Aside.md"},                             "tools.arguments",  "of memory_edit are"),
    ("read",           {"path": 1},                                      "tools.arguments",  "with: path, line?."),
    ("read",           {"path": "README.md", "line": "2"},               "tools.arguments",  "of read are"),
    ("read",           {"path": "README.md", "line": True},              "tools.arguments",  "of read are"),
    ("memory_write",   {"path": "a.md", "content": " "},                 "write.empty",      "for a.md is"),
    ("memory_edit",    {"path": "Aside.md", "old": "Tabs", "new": ""},   "write.no_match",   "2 times in Aside.md"),
    ("memory_edit",    {"path": "Aside.md", "old": "zebra", "new": ""},  "write.no_match",   "0 times in Aside.md"),
    ("memory_edit",    {"path": "Aside.md", "old": "", "new": "A"},      "write.no_match",   "in Aside.md"),
    ("memory_edit",    {"path": "Aside.md", "old": MEMORIES["Aside.md"], "new": ""},  "write.empty",  "for Aside.md"),
    ("memory_delete",  {"path": "Aside.md", "reason": " "},              "write.no_reason",  "why Aside.md is"),
], ids=range(11))  # fmt: skip
def test_a_denial_is_the_answer_and_is_recorded(cage, tool, arguments, rule, says):
    answer = cage(tool, **arguments)
    [denial] = cage.draft.run.denied
    assert (denial["tool"], denial["rule"], cage.draft.changes()) == (tool, rule, [])
    assert answer == f"Denied by the rule {rule}: {denial['reason']}"
    assert says in answer


def test_a_tool_without_parameters_can_be_refused(cage):
    assert "of memory_list are" in cage.toolbox.refuse("memory_list")


def test_what_is_recorded_is_redacted_and_bounded(cage):
    for _ in range(201):
        anyio.run(cage.toolbox.call, f"{token()} \ud800 {'x' * 2000}" if not cage.draft.run.denied else "x" * 2000, {})
    first, second, *rest = cage.draft.run.denied
    assert (token() in str(first), "\ud800" in first["tool"]) == (False, False)
    assert (len(second["tool"]), len(second["reason"]), len(rest)) == (64, 1000, 198)


@pytest.mark.parametrize(("wanted", "may_delete", "settings", "rules"), [
    (["memory_delete", "read"],  True,   {},                 {"shell": "tools.not_given"}),
    (["memory_delete", "read"],  False,  {},                 {"memory_delete": "write.no_delete"}),
    (["memory_delete", "read"],  True,   {"delete": False},  {"memory_delete": "write.no_delete"}),
    (["shell", "read"],          True,   {"shell": False},   {"shell": "shell.off"}),
])  # fmt: skip
def test_a_withdrawn_tool_says_why(world, wanted, may_delete, settings, rules):
    withdrawn = withdrawn_tools(wanted, may_delete, Settings(**settings))
    assert set(withdrawn) == set(TOOLS) - set(wanted) | set(rules)
    assert "the tool glob." in str(withdrawn["glob"])
    draft = Draft(read_folder(world.memory), Run("dream"))
    toolbox = Toolbox(draft, Scope(world.project, world.memory, Settings()), Settings(), withdrawn, None)
    for tool in rules:
        anyio.run(toolbox.call, tool, {"command": "cd .", "path": "a.md", "reason": "Wrong."})
    assert {denial["tool"]: denial["rule"] for denial in draft.run.denied} == rules


def test_the_schema_that_a_model_is_given():
    path, line = TOOLS["read"]["parameters"].values()
    assert schema_of("read") == {
        "type": "object",
        "properties": {
            "path": {"type": "string", "description": path},
            "line": {"type": "integer", "description": line},
        },
        "required": ["path"],
    }


@pytest.mark.parametrize(("limit", "shown"), [
    (8, "one\ntwo\n"), (5, "one\nt\n[Cut here: 3 more characters. Ask for a smaller part.]"),
])  # fmt: skip
def test_what_is_read_in_the_project_is_cut_and_kept_for_the_review(world, cage, limit, shown):
    cage = Cage(world, output_characters=limit)
    cage.draft.evidence = Evidence()
    assert cage("memory_read", path="Aside.md") == MEMORIES["Aside.md"]
    assert cage("read", path="README.md") == shown
    assert cage.draft.evidence.foreign == [shown]


@pytest.mark.parametrize(("count", "last"), [(100, "99.md (-): A fact."), (102, "[2 more files.")])
def test_a_long_list_is_cut_with_a_word(world, count, last):
    assert Cage(world)("memory_list") == "(nothing found)"
    write(world.memory, {f"{number:02}.md": "A fact." for number in range(count)})
    found = Cage(world)("memory_search", query="fact").split("\n")
    assert [line.partition(".md ")[2] for line in found] == ["(-): A fact."] * 10
    lines = Cage(world)("memory_list").split("\n")
    assert (len(lines), lines[-1][: len(last)]) == (min(count, 101), last)


def test_a_long_type_is_cut(world):
    write(world.memory, {"a.md": topic("A.", kind="x" * 21)})
    assert Cage(world)("memory_list") == f"a.md ({'x' * 19}…): A note"


def test_a_memory_that_is_over_the_limit_may_shrink(world):
    write(world.memory, {"a.md": "a " * 60_000})
    assert Cage(world)("memory_write", path="a.md", content="a " * 59_000) == "Staged: update a.md"


def test_an_edit_is_judged_against_the_file_on_disk(world):
    write(world.memory, {"a.md": "Start. " + "a " * 60_000})
    cage = Cage(world)
    assert cage("memory_edit", path="a.md", old="Start.", new="Go.") == "Staged: update a.md"
    cage("memory_write", path="b.md", content="B.")
    assert cage("memory_edit", path="b.md", old="B.", new="C.") == "Staged: create b.md"


def test_an_edit_does_not_lay_a_secret_bare(world):
    write(world.memory, {"db.md": "The db password is birch-vole-5519-xt\n"})
    cage = Cage(world)
    cage("memory_edit", path="db.md", old="The db password is", new="See")
    assert cage.rule == "write.unmasks"


def test_an_index_inherits_no_keys(world):
    write(world.memory, {"MEMORY.md": topic("- A")})
    cage = Cage(world)
    cage("memory_write", path="MEMORY.md", content="---\nname: index\n---\n- B\n")
    assert cage.draft.files["MEMORY.md"] == "---\nname: index\n---\n- B\n"


def test_outside_a_conversation_a_write_has_no_sources(cage):
    cage.draft.evidence = Evidence()
    cage("memory_write", path="a.md", content="A.")
    assert cage.draft.evidence == Evidence({"a.md": "A."}, {"a.md": []})


@pytest.mark.parametrize(("count", "end"), [(2, "tools: create 00.md, create 01.md]"), (51, "create 49.md]")])
def test_the_note_on_what_is_staged(world, count, end):
    cage = Cage(world)
    assert cage.toolbox._staged() == ""
    for number in range(count):
        cage("memory_write", path=f"{number:02}.md", content="A.")
    assert (cage.toolbox._staged()[:2], cage.toolbox._staged()[-len(end) :]) == ("\n[", end)


def test_a_write_keeps_the_old_keys_and_stays_yaml(cage):
    cage("memory_write", path="deploy.md", content="---\ndescription: when: Mondays\n---\n\nOn Mondays.\n")
    assert cage.draft.files["deploy.md"].startswith('---\ndescription: "when: Mondays"\nname: note\nmetadata:')


def test_a_deletions_reason_is_kept_without_a_secret(cage):
    cage("memory_delete", path="Aside.md", reason=f"\ud800 {token()} {'x' * 600}")
    reason = cage.draft.run.reasons["Aside.md"]
    assert (reason.startswith("? [REDACTED:"), len(reason)) == (True, 500)


@pytest.mark.parametrize(("tool", "arguments"), [
    ("memory_write", {"content": "Use tabs."}), ("memory_edit", {"old": "!", "new": "."}),
])  # fmt: skip
def test_in_a_conversation_a_write_cites_what_was_typed(world, cage, tool, arguments):
    draft, said = cage.draft, [Said("Hello there", ("no",)), Said("From now on use tabs", ("tabs", "the reply"))]
    draft.evidence = Evidence()
    toolbox = Toolbox(draft, Scope(world.project, world.memory, Settings()), Settings(), {}, said)
    for quote in ({}, {"quote": "always use spaces"}, {"quote": " now on use tabs "}):
        anyio.run(toolbox.call, tool, {"path": "Aside.md", **arguments, **quote})
    assert [denial["rule"] for denial in draft.run.denied] == ["write.quote_missing", "write.quote_not_found"]
    assert draft.run.quotes == [["Aside.md", "now on use tabs"]]
    assert draft.evidence == Evidence({"Aside.md": draft.files["Aside.md"]}, {"Aside.md": ["tabs", "the reply"]})


@needs_wall
@pytest.mark.parametrize(("settings", "rule", "staged"), [
    ({},                          "",                 "tools: delete Aside.md, delete deploy.md]"),
    ({"delete": False},           "write.no_delete",  ""),
    ({"deny_programs": ("rm",)},  "shell.program",    ""),
])  # fmt: skip
def test_the_shell_follows_the_settings_and_names_what_is_staged(world, cage, settings, rule, staged):
    cage = Cage(world, **settings)
    assert cage.shell("cd .") == ""
    assert cage.shell("rm {memory}/Aside.md {memory}/deploy.md").endswith(staged)
    assert cage.rule == rule


@pytest.mark.parametrize("query", ["birch vole", "5519"])
def test_a_search_of_the_memory_cannot_guess_at_a_secret(world, query):
    write(world.memory, {"db.md": "The db password is birch-vole-5519-xt\n"})
    cage = Cage(world)
    assert cage("memory_search", query="db password").startswith("db.md")
    assert cage("memory_search", query=query) == "(nothing found)"


def test_matches_on_a_secret_push_no_other_file_out(world):
    write(world.memory, {f"{number}.md": "Password: birch-vole-5519-xt\n" for number in range(10)})
    write(world.memory, {"yard.md": "A birch stands in the yard behind the old office building."})
    assert Cage(world)("memory_search", query="birch vole").startswith("yard.md")


def test_a_list_shows_no_start_of_a_secret(world):
    write(world.memory, {"a.md": topic("A.", kind=token())})
    assert token()[:12] not in Cage(world)("memory_list")
