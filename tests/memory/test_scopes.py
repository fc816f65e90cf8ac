from pathlib import Path

import pytest

from dreamward.memory.locations.scopes import agent_scope
from dreamward.settings.schema import Settings
from support.world import run_cli, tree, write


def cli(world, *arguments):
    return run_cli(*arguments, "--project", world.project, "--json")


@pytest.mark.parametrize(("options", "folder"), [
    ("--scope personal",               "{home}/personal"),
    ("--agent tester --scope user",    "~/.claude/agent-memory/tester"),
    ("--agent tester --scope project", "{project}/.claude/agent-memory/tester"),
    ("--agent tester --scope local",   "{project}/.claude/agent-memory-local/tester"),
    ("--agent 审阅",                   "{project}/.claude/agent-memory-local/审阅"),
])  # fmt: skip
def test_commands_work_in_a_scope(world, options, folder):
    world.settings("memory.agents = ['审阅:local']")
    folder, options = Path(folder.format(home=world.home, project=world.project)).expanduser(), options.split()
    run = cli(world, "remember", "Indent with tabs.", *options).json
    assert "tabs" in (folder / "MEMORY.md").read_text()
    assert [one["id"] for one in cli(world, "log", *options).json] == [run["id"]]
    assert cli(world, "status", *options).json["memory_dir"] == str(folder)
    assert cli(world, "dream", *options).code == 0
    assert (cli(world, "log").json, cli(world, "undo", "last").code) == ([], 2)
    assert cli(world, "undo", run["id"]).json["status"] == "committed"  # the hint that was printed names no scope
    assert tree(folder) == {}


@pytest.mark.parametrize(("options", "told"), [
    (["--scope", "user"],                        "--agent NAME"),
    (["--scope", "galaxy"],                      "personal"),
    (["--agent", "tester"],                      "memory.agents"),
    (["--agent", "tester", "--scope", "personal"], "user, project or local"),
    (["--agent", "odd"],                         "odd:user"),
    *[(["--agent", name, "--scope", "user"], "agent's name") for name in
      ("", ".", "..", "../x", "a/b", "a\\b", "/etc", "C:x", "nul", "CON.md", "a.", "a\n", "a\u202eb", "x" * 300)],
])  # fmt: skip
def test_bad_choices_are_refused(world, options, told):
    world.settings("memory.agents = ['odd:everywhere']")
    outcome = cli(world, "remember", "Indent with tabs.", *options)
    assert (outcome.code, told in outcome.err) == (2, True)


@pytest.mark.parametrize("link", [".claude", ".claude/agent-memory", ".claude/agent-memory/tester"])
def test_a_projects_folder_leaves_it_only_when_trusted(world, link):
    (world.project / link).parent.mkdir(parents=True, exist_ok=True)
    (world.project / link).symlink_to(world.outside)
    command = ("remember", "Indent with tabs.", "--agent", "tester", "--scope", "project")
    refused = cli(world, *command)
    assert (refused.code, tree(world.outside)) == (2, {})
    (named := Path(refused.err.partition("dreamward trust ")[2].strip())).mkdir(parents=True, exist_ok=True)
    assert cli(world, "trust", named).code == 0
    assert cli(world, *command).code == 0
    assert list(world.outside.rglob("MEMORY.md"))


@pytest.mark.parametrize(("setting", "projects", "users", "scope"), [
    ((),              None,                    None,            None),
    ((),              None,                    "memory: user",  "user"),
    ((),              "memory: 'local'",       "memory: user",  "local"),
    ((),              "memory: project # ci",  None,            "project"),
    ((),              "model: haiku",          "memory: user",  None),
    ((),              "memory: ../x",          None,            None),
    (("a:project",),  "memory: local",         None,            "project"),
    (("ab:project",), None,                    None,            None),
])  # fmt: skip
def test_an_agents_scope(world, setting, projects, users, scope):
    for folder, line in ((world.project, projects), (Path.home(), users)):
        write(folder, {".claude/agents/a.md": f"---\nname: a\n{line}\n---\nPrompt."} if line else {})
    assert agent_scope("a", world.project, Settings(agents=setting)) == scope
