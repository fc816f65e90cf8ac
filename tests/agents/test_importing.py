import json
from pathlib import Path

import pytest

from dreamward import Memory
from dreamward.agents.imports.importing import import_report
from dreamward.agents.workspace import open_workspace
from dreamward.memory.locations.project import own_folder, slug
from support.world import run_cli, token, topic, tree, write

THEIRS = {
    "new.md": topic("Squash commits."),
    "same.md": topic("Use tabs."),
    "clash.md": topic("Deploy on Mondays."),
    "key.md": topic(f"Use {token()}"),
    "MEMORY.md": "# Notes\n- [New](new.md) — their hook\n- [Same](./same.md) — theirs\n- [Clash](clash.md) — theirs\n"
    f"- [Key](key.md) — key\nProse found nowhere else.\nThe token is {token(2)}\n",
}
OURS = {
    "same.md": topic("Use tabs."),
    "clash.md": topic("Deploy on Fridays."),
    "MEMORY.md": "- [Same](same.md) — ours\n- [Clash](clash.md) — ours\n",
}
COUNTS = ("copied", "identical", "conflicting", "refused")


def claudes(project):
    return Path.home() / ".claude/projects" / slug(str(project)) / "memory"


def cli(world, *arguments):
    return run_cli(*arguments, "--project", world.project, "--json")


def test_the_preview_counts_and_the_import_overwrites_nothing(world):
    write(claudes(world.project), THEIRS)
    write(world.memory, OURS)
    source, before = tree(Path.home() / ".claude"), tree(world.memory)
    preview = world.json("import", "--dry-run")
    assert ([preview[name] for name in COUNTS], tree(world.memory)) == ([1, 1, 1, 1], before)
    run = world.json("import")
    assert (run["changes"], tree(Path.home() / ".claude")) == (preview["changes"], source)
    assert world.topics() == {"new.md": THEIRS["new.md"], "same.md": OURS["same.md"], "clash.md": OURS["clash.md"]}
    merged = "# Notes\n- [New](new.md) — their hook\nProse found nowhere else.\n"
    assert world.text("MEMORY.md") == OURS["MEMORY.md"] + merged
    assert world.json("import")["status"] == "unchanged"
    world.json("undo", run["id"])
    assert tree(world.memory) == before


def test_all_gives_each_project_its_own_and_skips_the_shared(world):
    projects = [world.project, world.outside, world.root / "gone"]
    for project in projects:
        write(claudes(project), {"a.md": topic(f"About {project.name}.")})
    run_cli("share", "on", "--project", world.outside)
    assert (cli(world, "import", "all", "--dry-run").json["copied"], (world.home / "projects").exists()) == (2, False)
    assert sorted(one["status"] for one in cli(world, "import", "all").json["projects"]) == [
        *("committed", "committed", "skipped")
    ]
    found = {file.parent: file.read_text() for file in world.home.glob("projects/*/a.md")}
    assert found == {own_folder(slug(str(p))): topic(f"About {p.name}.") for p in projects[::2]}


@pytest.mark.parametrize(("kind", "kept", "named"), [
    ("claude-code", "projects/{slug}/memory", ""),
    ("claude-code", "projects/{slug}/memory", "projects"),
    ("claude-code", "projects/{slug}/memory", "projects/{slug}"),
    ("claude-code", "projects/{slug}/memory", "projects/{slug}/memory"),
    ("recollect",   "memory/projects/{slug}", ""),
    ("recollect",   "memory/projects/{slug}", "memory"),
    ("recollect",   "memory/projects/{slug}", "memory/projects/{slug}"),
    ("recollect",   "anywhere",               "anywhere"),
])  # fmt: skip
def test_from_a_named_store(world, kind, kept, named):
    write(world.outside / kept.format(slug=slug(str(world.project))), {"a.md": topic("Ours.")})
    write(world.outside / kept.format(slug="-other"), {"b.md": topic("Another's.")} if "{" in kept else {})
    world.json("import", "--from", kind, world.outside / named.format(slug=slug(str(world.project))))
    assert list(world.topics()) == ["a.md"]


@pytest.mark.parametrize(("settings", "arguments", "told"), [
    ("memory.enabled = false",                 "",                              "memory.enabled"),
    ("memory.share_with_claude_code = true",   "",                              "already shared"),
    ("memory.share_with_claude_code = true",   "all",                           "already shared"),
    ("memory.shared_projects = ['{project}']",  "--dry-run",                     "already shared"),
    ("memory.directory = '{memory}'",          "all",                           "one at a time"),
    ("memory.directory = '{memory}'",          "--from recollect {memory}",     "already shared"),
    ("memory.directory = '{memory}/sub'",      "--from recollect {memory}",     "inside"),
    ("",                                       "all --from recollect {memory}", "Leave out `all`"),
    ("",                                       "--from zip {memory}",           "claude-code, recollect"),
    ("",                                       "--from recollect {memory}/no",  "not a folder"),
    ("",                                       "some",                          "all"),
])  # fmt: skip
def test_refusals(world, settings, arguments, told):
    write(claudes(world.project), {"a.md": topic("Theirs.")})
    world.settings(world.filled_in(settings))
    outcome = cli(world, "import", *world.filled_in(arguments).split())
    assert (outcome.code, told in outcome.err) == (2, True), outcome
    assert not [*world.home.rglob("a.md"), *world.memory.rglob("a.md")]


@pytest.mark.parametrize(("folder", "code"), [("{project}/.claude/memory", 0), ("{outside}", 2)])
def test_a_repository_moves_the_source_only_within_itself(world, folder, code):
    write(folder := Path(world.filled_in(folder)), {"a.md": topic("Theirs.")})
    write(world.project, {".claude/settings.json": json.dumps({"autoMemoryDirectory": str(folder)})})
    assert (world.cli("import").code, list(world.topics())) == (code, [] if code else ["a.md"])


def test_the_report_for_a_conversation(world):
    write(claudes(world.project), THEIRS)
    with open_workspace(world.project) as workspace:
        assert "3 copied, 0 identical, 0 conflicting, 1 refused" in import_report(workspace, False, True)
    cli(world, "share", "on")
    with open_workspace(world.project) as workspace:
        assert "already shared" in import_report(workspace, False, False)


@pytest.mark.parametrize("for_all", [False, True])
def test_sharing_is_switched_for_one_project(world, for_all):
    world.settings(f"memory.share_with_claude_code = {str(for_all).lower()}")
    for switch in ("on", "off", "off", "on"):
        cli(world, "share", switch)
        is_shared = cli(world, "status").json["memory_dir"] == str(claudes(world.project))
        assert is_shared == cli(world, "share").json["shared"] == (switch == "on")
        assert run_cli("share", "--project", world.outside, "--json").json["shared"] == for_all


def test_the_old_folder_is_offered_until_it_is_imported(world):
    world.settings("memory.share_with_claude_code = true")
    write(claudes(world.project), {"a.md": topic("Theirs.")})
    assert str(claudes(world.project)) in cli(world, "share", "off").json["notes"][0]
    assert cli(world, "import", "all").json["copied"] == 1
    assert cli(world, "share").json["notes"] == []


def test_code_and_tables_in_an_index_come_whole(world):
    ours, theirs = ("\n```sh\nmake NAME\n```\n\n| A |\n|---|\n| NAME |\n".replace("NAME", name) for name in "ab")
    write(claudes(world.project), {"MEMORY.md": theirs})
    write(world.memory, {"MEMORY.md": ours})
    world.json("import")
    assert (world.text("MEMORY.md"), world.json("import")["status"]) == (ours + theirs, "unchanged")


def test_the_id_of_an_import_into_several_folders_works_like_any_other(world):
    for project in (world.project, world.outside):
        write(claudes(project), {"a.md": topic("Theirs.")})

    def copies():
        return len(list(world.home.glob("projects/*/a.md")))

    whole = cli(world, "import", "all").json
    assert cli(world, "show", whole["id"]).json["diff"].count("+Theirs.") == copies() == 2
    undone = cli(world, "undo", whole["id"]).json
    assert (copies(), bool(cli(world, "show", whole["id"]).json["undone_by"])) == (0, True)
    assert cli(world, "undo", whole["id"]).code == 1
    assert (cli(world, "undo", undone["id"]).code, copies()) == (0, 2)


def test_the_library_undoes_an_import_into_several_folders(world):
    for project in (world.project, world.outside):
        write(claudes(project), {"a.md": topic("Theirs.")})
    undone = Memory.of_project(world.project).undo_sync(cli(world, "import", "all").json["id"])
    assert (undone.status, list(world.home.glob("projects/*/a.md"))) == ("committed", [])
