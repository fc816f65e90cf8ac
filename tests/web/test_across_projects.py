"""The page, where more than this project is concerned."""

import re
from pathlib import Path

from dreamward.memory.locations.project import slug
from support.browser import Client, serving
from support.world import run_cli, topic, write


def test_an_import_of_all_projects_is_shown_and_undone_as_one(world):
    for project in (world.project, world.outside):
        write(Path.home() / ".claude/projects" / slug(str(project)) / "memory", {"a.md": topic("Theirs.")})
    with serving(world.project) as server:
        client, form = Client(server.link), {"kind": "claude-code", "all": "1"}
        digest = client.post("import", do="preview", **form).value("digest")
        told = client.post("import", do="import", digest=digest, **form).html
        whole = re.search(r"(?s)undone together.*?run=(\w+)", told)[1]
        assert client.get("run", run=whole).text.count("Theirs.") >= len(list(world.home.glob("projects/*/a.md"))) == 2
        client.post("activity", do="undo", run=whole)
    assert list(world.home.glob("projects/*/a.md")) == []


def test_another_projects_conversation_opens_only_when_it_is_chosen(world, client):
    world.settings("contexts.enabled = true")
    elsewhere = ["--conversation", "theirs", "--project", world.outside]
    assert run_cli("contexts", "set", "identity", "A beekeeper.", *elsewhere).code == 0
    page = client.get("journal")
    assert ("beekeeper" in page.text, 'value="theirs"' in page.html) == (False, True)
    assert "beekeeper" in client.get("journal", conversation="theirs").text
