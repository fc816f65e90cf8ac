import os
import re
import time
from unittest import mock

import pytest

from dreamward.agents.contexts.conversations import read_contexts
from dreamward.agents.contexts.editor import Editor
from dreamward.agents.models.spend import Spend
from dreamward.memory.cards.operations import Operation
from dreamward.memory.run import Run
from dreamward.memory.store import Memory
from dreamward.settings import places
from dreamward.settings.layers import load_settings
from dreamward.settings.messages import say
from dreamward.settings.schema import OPTIONS
from dreamward.web.markdown import to_html
from support.browser import Client, commit, serving
from support.world import ROOT, run_cli, token, topic, write

MENU = ("", "review", "memories", "activity", "loaded", "policy", "journal", "settings", "import")


def days_ago(count):
    return mock.patch("time.time", return_value=time.time() - count * 24 * 3600)


def test_each_phrase_of_a_template_is_in_the_catalogue():
    source = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "web/templates").iterdir())
    keys = {key if "." in key else f"page.{key}" for key in re.findall(r'\bt\(["\']([\w.]+)["\'][,) ](?!~)', source)}
    values = dict.fromkeys(re.findall(r"(\w+)=", source), "") | {"seconds": "", "requests": ""}
    assert len([say(key, **values) for key in keys]) > 100


@pytest.mark.parametrize(("setting", "browser", "heading"), [
    ("", "en-GB", "Overview"), ("", "zh-CN,zh", "概览"),
    ("language = 'en'", "zh-CN", "Overview"), ("language = 'zh'", "en", "概览"),
])  # fmt: skip
def test_the_language(world, client, setting, browser, heading):
    world.settings(setting)
    path = "/" + client.link.split("/", 3)[3]
    assert f"<h1>{heading}</h1>" in client.send("GET", path, Accept_Language=browser).html
    assert {client.get(view).status for view in MENU} == {200}


@pytest.mark.parametrize(("view", "advice"), [
    ("", "dreamward install"), ("review", "review.hold_all"), ("memories", "Type the first one"),
    ("activity", "dreamward backfill"), ("loaded", "Write a CLAUDE.md"), ("journal", "journal.enabled"),
])  # fmt: skip
def test_an_empty_view_says_what_to_do(client, view, advice):
    assert advice in client.get(view).text


def test_the_first_view_tells_of_every_scope_and_reads_no_folder(world, client):
    for days, name in ((20, "old"), (3, "week"), (0, "fresh"), (0, "undone")):
        with days_ago(days):
            commit(world.memory, {f"{name}.md": topic(f"The {name} fact.")})
    for _ in ("undone", "back", "undone again"):
        world.cli("undo", "last")
    with days_ago(40):
        commit(world.memory, {"x.md": topic("Expired.")}, holds=["suggestion"], started=time.time())
    commit(world.home / "personal", {"mine.md": topic("The personal fact.")})
    commit(world.home / "personal", {"guess.md": topic("A guess.")}, holds=["suggestion"])
    with Memory(world.memory) as memory, Spend() as spend:
        memory.settle(Run("dream"), "failed", "No key.")
        spend.add(500_000, 1.5)
    with mock.patch("dreamward.memory.folder._read_into", side_effect=AssertionError):
        text = client.get().text
    for expected in ("2 memories changed in 24 hours", "3 in the last seven days", "1 change to approve", "A guess."):
        assert expected in text
    assert all(expected in text for expected in ("$1.50", "25% of the daily cap", "1 run failed"))
    assert re.findall(r"The (\w+) fact", text) == ["personal", "fresh", "week", "old"]
    assert "No key." in client.get("activity", show="failed").text


@pytest.mark.parametrize(("query", "expected"), [
    ({},                                      {"tabs", "deploys", "tea", "review"}),
    ({"type": "user"},                        {"tea"}),
    ({"scope": "main"},                       {"tabs", "deploys"}),
    ({"scope": "personal", "q": "tabs"},      set()),
    ({"q": "绿茶"},                            {"tea"}),
    ({"q": "tabs", "type": "feedback"},       {"tabs", "review"}),
    ({"q": '" OR *', "page": "99"},           set()),
    ({"page": "²"},                           {"tabs", "deploys", "tea", "review"}),
])  # fmt: skip
def test_search_and_filters(world, client, query, expected):
    write(world.memory, {"tabs.md": topic("Use tabs."), "deploys.md": topic("Deploy tabs.", kind="project")})
    write(world.home / "personal", {"tea.md": topic("喜欢喝绿茶。", kind="user")})
    write(places.claude_home() / "agent-memory/reviewer", {"review.md": topic("Check the tabs.")})
    assert set(re.findall(r"path=(\w+)\.md", client.get("memories", **query).html)) == expected


@pytest.mark.parametrize(("view", "pattern", "pages"), [
    ("memories", r"path=fact-(\d+)", 2), ("review", r"Guess (\d+)", 4), ("activity", r"Guess (\d+)", 2),
])  # fmt: skip
def test_a_long_list_has_pages(world, client, view, pattern, pages):
    world.fill(35 * (view == "memories"))
    for number in range(35 * (view != "memories")):
        commit(world.memory, {f"guess-{number}.md": f"Guess {number}.\n"}, holds=["suggestion"])
    found = [set(re.findall(pattern, client.get(view, page=number + 1).html)) for number in range(pages)]
    assert sorted(int(number) for page in found for number in page) == list(range(35))


def test_a_memory_shows_its_quotes_through_a_merge_and_its_history(world, client):
    commit(world.memory, {"a.md": topic("Deploy on Mondays only.")}, "we deploy on Mondays")
    commit(world.memory, {"b.md": topic("Tabs are fine here.")}, "tabs please")
    commit(world.memory, {"c.md": topic("Nothing to do with it.")}, "unrelated words")
    merged = topic("Tabs are fine here.\nDeploy on Mondays only.")
    commit(world.memory, {"b.md": merged, "a.md": None}, "merge", helper="dream")
    text = client.get("memory", path="b.md").text
    assert [words in text for words in ("we deploy on Mondays", "tabs please", "unrelated")] == [True, True, False]
    assert re.findall(r"(\w+) committed", text) == ["Dream", "Extraction"]


def test_an_approval_that_conflicts_stays_held(world, client):
    run = commit(world.memory, {"a.md": topic("A guess.")}, holds=["suggestion"])
    write(world.memory, {"a.md": "Theirs.\n"})
    assert "so it stays held" in client.post("review", do="approve", run=run.id).text
    assert (world.text("a.md"), world.json("status")["held"]) == ("Theirs.\n", 1)


@pytest.mark.parametrize(("markdown", "html"), [
    ("[x](b.md)",                  '<a href="notes/b.md">x</a>'),
    ("[x](../部署%20b.md#top)",     '<a href="部署 b.md">x</a>'),
    ("[[b|x]] `[[c]]`",            '<a href="b">x</a> <code>[[c]]</code>'),
    ("[x](../../out.md)",          "<a>x</a>"),
    ("[x](//example.test)",        "<a>x</a>"),
    ("[x](ssh://example.test)",    "<a>x</a>"),
    ("[x](JaVaScRiPt:alert(1))",   "[x](JaVaScRiPt:alert(1))"),
    ("![x](data:image/png;base64,AA)", "<a>x</a>"),
    ("<!-- hidden -->\u202e",      "&lt;!-- hidden --&gt;\\u202e"),
    ("![x](https://e.test/p)",     '<a href="https://e.test/p" title="https://e.test/p" rel="noreferrer noopener" target="_blank">x</a>'),  # noqa: E501
])  # fmt: skip
def test_markdown(markdown, html):
    assert to_html(markdown, "notes/a.md", str) == f"<p>{html}</p>\n"


def test_what_is_loaded_in_a_chosen_project(world, client):
    files = {"CLAUDE.md": "See @more.md", "more.md": "12345", ".claude/rules/all.md": "Always."}
    files |= {".claude/rules/db.md": "---\npaths: db/**\n---\nMigrate.", ".claude/skills/ship/SKILL.md": "Ships."}
    write(world.outside, files | {".claude/rules/no.md": "---\npaths: db/**\n---\nNo."})
    world.settings("instructions.excludes = ['no.md']\n")
    text = client.get("loaded", project=world.outside).text
    assert "Instructions CLAUDE.md the project's 12 B Imported more.md the project's 5 B" in text
    assert "all.md the project's 7 B" in text
    assert "db.md the project's Only once a file is touched that matches db/** 8 B Skill ship" in text
    assert "no.md" not in text
    world.fill(203)
    reply = client.get("loaded")
    assert all(words in reply.text for words in ("203 of 200 lines", "The last 3 lines are not loaded"))
    assert "outside</b>" in reply.html  # now in the chooser


@pytest.mark.parametrize(("command", "verdict"), [("ls", "Allowed"), ("touch made", "Denied"), ("rm -rf .", "Denied")])
def test_the_verdict_is_the_command_lines_and_nothing_runs(world, client, command, verdict):
    reason = world.cli("policy", "check", "--json", "--", command).json["reason"].replace("`", "")
    assert f"{verdict} {reason}" in client.post("policy", do="check", command=command).text
    assert os.listdir(world.project) == []


def test_every_setting_is_there_with_its_help(client):
    reply = client.get("settings")
    assert [key for key in OPTIONS if f'id="{key}"' not in reply.html] == []
    assert [key for key, option in OPTIONS.items() if option.help.replace("`", "") not in reply.text] == []


@pytest.mark.parametrize(("fixed", "key", "is_locked", "refused"), [
    ("model = 'embedded'",       "model",           True,  "claude-code"),
    ("policy.shell = false",     "policy.shell",    True,  "true"),
    ("review.hold_all = true",   "review.hold_all", True,  "false"),
    ("limits.requests = 10",     "limits.requests", False, "11"),
])  # fmt: skip
def test_what_an_administrator_fixed(client, fixed, key, is_locked, refused):
    places.admin_settings().write_text(fixed)
    reply = client.get("settings")
    assert (f'name="{key}" disabled' in reply.html, "Fixed by your administrator" in reply.text) == (is_locked,) * 2
    assert "An administrator has fixed" in client.post("settings", do="set", **{key: refused}).text
    assert not places.user_settings().exists()


@pytest.mark.parametrize(("key", "typed", "why"), [
    ("recall.limit", "0", "a whole number"), ("policy.deny_programs", "gti", "nearest is git"),
    ("memory.root_markers", "a\0", "wrong type"), ("model", "nobody:x", "nobody"),
])  # fmt: skip
def test_one_bad_setting_saves_none_and_keeps_the_form(client, key, typed, why):
    reply = client.post("settings", do="set", **{"dream.after_hours": "3", key: typed})
    assert why in re.search(r'(?s)role="alert">.*?</div>', reply.html)[0]
    assert (reply.value("dream.after_hours"), reply.value(key), places.user_settings().exists()) == ("3", typed, False)


def test_sharing_with_claude_code(world):
    with serving(world.project) as server:
        assert "Stop sharing" in Client(server.link).post("settings", do="share", on="1").text
        assert load_settings().settings.shared_projects == (str(world.project),)
        assert "Share this project" in Client(server.link).post("settings", do="share", on="").text


@pytest.mark.parametrize(
    ("kind", "folder"), [("pi", "pi-memory/store"), ("okf", "okf/vault"), ("mindspace", "mindspace/later")]
)
def test_a_preview_of_another_programs_store_holds_until_it_is_confirmed(world, client, kind, folder):
    world.settings("vault.project = 'orchard'\n")
    source = {"kind": kind, "source": str(ROOT / "fixtures" / folder)}
    digest = client.post("import", do="preview", **source).value("digest")
    assert [*world.memory.rglob("*.md"), *world.home.rglob("*.md")] == []
    with days_ago(-0.01):
        assert re.search(r": [1-9]\d* copied", client.post("import", do="import", digest=digest, **source).text)
    assert "Nothing to import" in client.post("import", do="preview", **source).text


def test_the_bridge_and_an_item_with_a_secret(world, client):
    world.settings("journal.enabled = true\ncontexts.enabled = true\n")
    settings = load_settings().settings
    for title in ("Tea", "Wine"):
        editor = Editor(settings, "one", "tool", root=world.project)
        editor.change(Operation.of("set", "memories", title=title, text="Liked."), "chat")
    for on in ("1", ""):
        client.post("journal", do="resolve", conversation="one", pending=client.get("journal").value("pending"), on=on)
    found = read_contexts(settings, "one")
    assert (len(found.cards["chat"]), found.bridge) == (1, [])
    client.post(
        "journal", do="card", conversation="one", context="chat", section="memories", card=found.cards["chat"][0].id
    )
    assert read_contexts(settings, "one").is_empty
    write(world.memory, {"SCRATCHPAD.md": f"- [ ] Rotate {token()}\r\n"})
    client.post("journal", do="tick", line="0", words=client.get("journal").value("words"), on="1")
    assert world.text("SCRATCHPAD.md") == f"- [x] Rotate {token()}\r\n"


@pytest.mark.parametrize(("view", "query", "why"), [
    ("nowhere", {},                          "no such view"),
    ("run",     {"run": "zz"},               "has no run"),
    ("memory",  {"path": "gone.md"},         "There is no memory gone.md"),
    ("memory",  {"path": "old.md"},          "Save it as UTF-8"),
    ("review",  {"scope": "nobody"},         "not in use in this project"),
    ("",        {"project": "/no/\0such"},   "/no/?such"),
])  # fmt: skip
def test_a_bad_address_is_explained(world, client, view, query, why):
    write(world.memory, {"old.md": "旧".encode("utf-16")})
    reply = client.get(view, **query)
    assert (reply.status // 100, why in reply.text) == (4, True)


def test_broken_settings_are_explained_and_typed_text_is_kept(world, client):
    world.settings("model = ")
    reply = client.post("edit", do="save", path="a.md", text="An hour's work.")
    assert all(words in reply.text for words in ("is not valid TOML", "An hour's work."))


def test_sharing_that_an_administrator_fixed_cannot_be_got_round(world, client):
    places.admin_settings().write_text("memory.share_with_claude_code = false")
    world.settings(f"memory.shared_projects = ['{world.project}']")
    assert "An administrator has fixed" in client.post("settings", do="share", on="1").text
    assert not run_cli("share", "--project", world.project, "--json").json["shared"]
