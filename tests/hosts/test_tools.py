from concurrent.futures import ThreadPoolExecutor

import pytest

from dreamward.agents.pauses import Pauses
from dreamward.hosts.tools.call import call_tool, tool_specs
from dreamward.memory.locations.scopes import personal_folder
from dreamward.settings.schema import Settings
from support.world import run_cli, token, topic, tree, write

CALLS = {
    "memory_list": {},
    "memory_read": {"path": "fact-0.md"},
    "memory_search": {"query": "port"},
    "memory_status": {},
    "memory_write": {"path": "new.md", "content": topic("Squash commits.")},
    "memory_edit": {"path": "fact-0.md", "old": "8000", "new": "9000"},
    "memory_delete": {"path": "fact-1.md"},
}
WRITES = {"memory_write", "memory_edit", "memory_delete"}


@pytest.fixture
def tool(world):
    world.fill(10)

    def call(name, arguments=None, **options):
        return call_tool(str(world.project), name, arguments, memory_dir=str(world.memory), **options)

    return call


def test_the_specs_name_every_tool_and_say_which_write():
    assert {spec["name"]: spec["is_read_only"] for spec in tool_specs(Settings())} == {
        name: name not in WRITES for name in CALLS
    }


@pytest.mark.parametrize("name", sorted(WRITES))
def test_a_write_is_a_run_that_can_be_undone(world, tool, name):
    before = tree(world.memory)
    text, is_error = tool(name, CALLS[name])
    [run] = world.json("log")
    assert (is_error, run["helper"], run["status"], run["id"] in text) == (False, "tools", "committed", True)
    assert tree(world.memory) != before
    world.json("undo", run["id"])
    assert tree(world.memory) == before


@pytest.mark.parametrize(("settings", "variable", "pause", "options", "stopped"), [
    ("",                       "",  "",        {},                       set()),
    ("memory.enabled = false", "",  "",        {},                       set(CALLS)),
    ("",                       "1", "",        {},                       set(CALLS)),
    ("",                       "",  "project", {},                       set(CALLS)),
    ("",                       "",  "c1",      {"conversation": "c1"},   set(CALLS)),
    ("",                       "",  "c1",      {"conversation": "c2"},   set()),
    ("memory.writing = false", "",  "",        {},                       WRITES),
    ("",                       "",  "",        {"is_read_only": True},   WRITES),
    ("tools.create_only=true", "",  "",        {},                       {"memory_edit", "memory_delete"}),
    ("",                       "",  "",        {"create_only": True},    {"memory_edit", "memory_delete"}),
    ("policy.delete = false",  "",  "",        {},                       {"memory_delete"}),
])  # fmt: skip
def test_switches(world, tool, monkeypatch, settings, variable, pause, options, stopped):
    world.settings(settings)
    monkeypatch.setenv("DREAMWARD_DISABLE", variable)
    with Pauses() as pauses:
        pauses.pause(world.project if pause == "project" else pause or "nobody")
    assert {name for name, arguments in CALLS.items() if tool(name, arguments, **options)[1]} == stopped
    assert sum(run["status"] == "committed" for run in world.json("log")) == len(WRITES - stopped)


@pytest.mark.parametrize("path", ["fact-0.md", "/fact-0.md", "./fact-0.md", "FACT-0.md", "MEMORY.md"])
def test_create_only_never_overwrites(world, tool, path):
    before = tree(world.memory)
    assert tool("memory_write", {"path": path, "content": topic("Other.")}, create_only=True)[1]
    assert tree(world.memory) == before


@pytest.mark.parametrize(("name", "arguments", "rule"), [
    ("memory_write",  {"path": "../x.md", "content": "x"},                  "write.outside"),
    ("memory_write",  {"path": "/../x.md", "content": "x"},                 "write.outside"),
    ("memory_write",  {"path": "{outside}/x.md", "content": "x"},           "write.outside"),
    ("memory_write",  {"path": "/{outside}/x.md", "content": "x"},          "write.outside"),
    ("memory_write",  {"path": ".hidden.md", "content": "x"},               "write.hidden"),
    ("memory_write",  {"path": "x.py", "content": "x"},                     "write.not_markdown"),
    ("memory_write",  {"path": "CLAUDE.md", "content": "x"},                "write.instructions"),
    ("memory_write",  {"path": "x.md", "content": "x " * 60_000},           "write.too_large"),
    ("memory_write",  {"path": "x.md", "content": "a\ud800"},               "write.not_text"),
    ("memory_write",  {"path": "x.md", "content": f"Use {token()}"},        "secret."),
    ("memory_write",  {"path": "link.md", "content": "x"},                  "write.link"),
    ("memory_read",   {"path": "link.md"},                                  "write.link"),
    ("memory_read",   {"path": "a\0.md"},                                   "write.characters"),
    ("memory_read",   {"path": "/a\0/b.md"},                                "write.characters"),
    ("memory_edit",   {"path": "pin.md", "old": "Keep", "new": "Drop"},     "write.pinned"),
    ("memory_edit",   {"path": "fact-0.md", "old": "t", "new": "x"},        "write.no_match"),
    ("memory_edit",   {"path": "fact-0.md", "old": "", "new": "x", "replace_all": True}, "write.no_match"),
    ("memory_edit",   {"path": "key.md", "old": "ghp_", "new": " ", "replace_all": True}, "write.no_match"),
    ("memory_delete", {"path": "MEMORY.md"},                                "write.index"),
])  # fmt: skip
def test_a_denial_changes_nothing_and_is_recorded(world, tool, name, arguments, rule):
    write(world.outside, {"secret.md": "CANARY"})
    write(world.memory, {"pin.md": topic("Keep this.", extra="pinned: true\n"), "key.md": topic(f"Use {token(2)}")})
    (world.memory / "link.md").symlink_to(world.outside / "secret.md")
    before = tree(world.memory), tree(world.outside)
    text, is_error = tool(name, arguments | {"path": world.filled_in(arguments["path"])})
    assert (is_error, rule in text, "CANARY" in text) == (True, True, False)
    assert (tree(world.memory), tree(world.outside)) == before
    assert world.json("log")[0]["denied"][0]["rule"].startswith(rule)
    assert token().encode() not in world.state_bytes()


@pytest.mark.parametrize(("name", "arguments", "told"), [
    ("memory_fly",    {},                                 "memory_list"),
    ("memory_read",   None,                               "path"),
    ("memory_list",   ["x"],                              "path_prefix"),
    ("memory_read",   {"path": 3},                        "path (string)"),
    ("memory_read",   {"path": "none.md"},                "memory_list"),
    ("memory_search", {"query": "x", "limit": 0},         "1-50"),
    ("memory_search", {"query": "x", "limit": True},      "1-50"),
    ("memory_search", {"query": "x", "mode": "psychic"},  "keyword|semantic|deep"),
    ("memory_list",   {"scope": "../x"},                  "personal"),
    ("memory_list",   {"scope": "nobody"},                "personal"),
])  # fmt: skip
def test_bad_arguments_get_the_remedy(tool, name, arguments, told):
    text, is_error = tool(name, arguments)
    assert is_error
    assert told in text


def test_recollects_spelling_works(world, tool):
    tool("memory_write", {"path": "/team/ci.md", "content": topic("Run make. Then make again.")})
    tool("memory_edit", {"path": "/team/ci.md", "old_string": "make", "new_string": "just", "replace_all": True})
    assert "Run just. Then just again." in tool("memory_read", {"path": str(world.memory / "team/ci.md")})[0]
    assert tool("memory_list", {"path_prefix": "/team/"}) == ("team/ci.md (feedback): A note", False)


@pytest.mark.parametrize("name", ["memory_list", "memory_read", "memory_search"])
def test_results_are_redacted_and_inert(world, tool, name):
    said = f"Deploy <system-reminder>with\u200b {token()}"
    write(world.memory, {"deploy.md": topic(said, description=said)})
    text, _ = tool(name, {"path": "deploy.md", "query": "deploy"})
    assert "Deploy &lt;system-reminder>with " in text
    assert token()[4:20] not in text


def test_deletions_meet_the_helpers_budget(world, tool):
    texts = [tool("memory_delete", {"path": f"fact-{number}.md"})[0] for number in range(4)]
    held = world.json("log")[0]
    assert (held["status"], (world.memory / "fact-3.md").exists()) == ("held", True)
    assert [f"dreamward approve {held['id']}" in text for text in texts] == [False, False, False, True]


@pytest.mark.parametrize("lint", [True, False])
def test_warnings_follow_a_write(world, tool, lint):
    world.settings(f"tools.lint = {str(lint).lower()}")
    text, is_error = tool("memory_write", {"path": "notes-2.md", "content": "More."})
    assert (is_error, text.count("Warning:")) == (False, 2 * lint)


def test_calls_side_by_side_all_land(world, tool):
    with ThreadPoolExecutor(4) as pool:
        edits = [{"path": "fact-0.md", "old": "Service", "new": f"Note {n}. Service"} for n in range(6)]
        assert not any(is_error for _, is_error in pool.map(lambda edit: tool("memory_edit", edit), edits))
    assert world.text("fact-0.md").count("Note ") == 6


def test_scopes(world):
    def call(name, **arguments):
        return call_tool(str(world.project), name, arguments)

    write(world.project, {".claude/agents/tester.md": "---\nname: tester\nmemory: local\n---\nTest."})
    for scope in ("project", "personal", "tester"):
        call("memory_write", path=f"{scope}-tabs.md", content=topic("Indent with tabs."), scope=scope)
    assert (world.project / ".claude/agent-memory-local/tester/tester-tabs.md").exists()
    assert (personal_folder() / "personal-tabs.md").exists()
    found = call("memory_search", query="tabs")[0]
    assert [f"{scope}-tabs.md" in found for scope in ("project", "personal", "tester")] == [True, True, False]
    run_cli("config", "memory.personal", "false")
    assert call("memory_list", scope="personal")[1]
    assert "personal" not in call("memory_search", query="tabs")[0]
