import asyncio
import json
import shutil
import stat
import sys
import threading

import pytest
from pydantic_ai import Tool, ToolCallPart

import dreamward
from dreamward.jobs.users.homes import key_of
from dreamward.settings import places
from support.app import SEAT, TEA, App, saves, stored
from support.hook import until
from support.server import Http, call
from support.world import git, topic, tree, write

MODEL = "openai-chat:local"
IDS = ["", " ", "\0", "\ud800", "\ud801", "..", "../x", "/", "con", "Ann", "ann", "é", "e\u0301", "用户", "x" * 2**20]


def test_any_string_is_a_user_of_its_own(tmp_path):
    memories = dreamward.Memories(tmp_path / "root")
    for number, user in enumerate(IDS):
        memories.of(user).extract_sync(f"Remember that my locker is number {7000 + number}.")
    for number, user in enumerate(IDS):
        (hit,) = memories.of(user).search_sync("locker")
        assert str(7000 + number) in hit.description
    assert [path.name for path in tmp_path.iterdir()] == ["root"]


def test_nothing_of_the_operators_or_of_another_user_is_read(world, model, monkeypatch):
    home, claude = places.real("~"), places.claude_home()
    skill = "---\nname: canary\ndescription: CANARY\n---\nCANARY"
    write(world.project, {"CLAUDE.md": "CANARY", "AGENTS.md": "CANARY", ".claude/skills/a/SKILL.md": skill})
    write(world.project, {".dreamward.toml": "extract.enabled = false"})
    write(claude, {"CLAUDE.md": "CANARY", "skills/a/SKILL.md": skill, "agent-memory/a/seat.md": topic("CANARY seat")})
    write(world.home, {"personal/seat.md": topic("CANARY seat"), "settings.toml": "CANARY, which is no TOML"})
    git(world.project, "init")
    monkeypatch.chdir(world.project)
    for name in ("DREAMWARD_MODEL", "DREAMWARD_DISABLE", "DREAMWARD_SHELL"):
        monkeypatch.setenv(name, "CANARY")
    app, before = App(world.project / "root", model=MODEL), (tree(home), tree(world.home))
    write(app.home("other"), {"memory/seat.md": topic("CANARY seat"), "memory/MEMORY.md": "CANARY"})
    theirs, said = app.home("other") / "memory" / "seat.md", f"In all my projects, {SEAT}"
    looking = [call("memory_read", path=str(theirs)), call("memory_search", query="seat"), call("memory_list")]
    looking += [call("read", path="CLAUDE.md"), call("shell", command="cat AGENTS.md")]
    model.will(looking, *saves(said))
    app.replies = [[ToolCallPart(*one) for one in looking[:3]]]
    app.say(said, "user")
    assert "aisle" in app.text("user")
    assert "CANARY" not in model.sent + app.shown + json.dumps(app.memories.of("user").export_sync())
    assert (tree(home), tree(world.home)) == before
    assert {path.name for path in (app.home("user") / "state").iterdir()} <= {
        "inbox",
        "memory",
        "spend.db",
        "pauses.db",
    }


def test_a_project_that_is_given_can_be_read_but_not_the_users_in_it(world, model, monkeypatch):
    monkeypatch.setenv("DREAMWARD_HOME", str(world.project / "dw"))
    app = App(world.project / "root", model=MODEL, project=world.project)
    theirs = (app.home("other") / "memory" / "a.md").relative_to(world.project)
    write(world.project, {"README.md": "Given text", theirs: "CANARY text", "dw/personal/a.md": "CANARY text"})
    git(world.project, "init")
    git(world.project, "add", ".")
    git(world.project, "commit", "-m", "Start")
    commands = ["grep -r text .", "rg text", f"cat {theirs}", f"git show HEAD:{theirs}", "git log -p", "git grep text"]
    looking = [call("read", path=str(theirs)), call("grep", pattern="text"), call("grep", pattern="text", path="root")]
    model.will([*looking, *(call("shell", command=command) for command in commands)])
    app.say(SEAT, "user")
    assert "Given text" in model.sent
    assert "CANARY" not in model.sent


def test_the_administrators_file_binds_but_cannot_pool_the_users(tmp_path):
    places.admin_settings().write_text(
        f"policy.allowed_models = ['anthropic:*']\nreview.hold_all = true\nmemory.directory = '{tmp_path / 'one'}'"
    )
    with pytest.raises(dreamward.DreamwardError, match="allowed_models"):
        dreamward.Memories(tmp_path, model=MODEL)
    app = App(tmp_path, settings={"review": {"hold_all": False}})
    app.say(SEAT, "a")
    assert [len(app.memories.of(user).held_sync()) for user in "ab"] == [1, 0]
    app = App(tmp_path, model=None)
    app.say(TEA, "c")
    assert (len(app.seen), app.memories.of("c").history_sync()[0].status) == (1, "failed")


def test_each_user_has_a_cap_of_their_own(tmp_path, model):
    app = App(tmp_path, model=MODEL, settings={"limits.daily_requests": 2})
    model.will(*saves(SEAT), *saves(TEA))
    for user, text in [("a", SEAT), ("a", TEA), ("b", TEA)]:
        app.say(text, user)
    assert ["sugar" in app.text(user) for user in "ab"] == [False, True]
    assert [turn["typed"] for turn in app.memories.of("a").export_sync()["waiting"]] == [TEA]


def test_export_has_all_and_erase_leaves_nothing(tmp_path, model):
    app = App(tmp_path, model=MODEL)
    model.will(*saves("From now on, always write to me in Dutch."), *saves(SEAT), Http(401))
    for user, text in [("stays", "From now on, always write to me in Dutch."), ("goes", SEAT), ("goes", TEA)]:
        app.say(text, user)
    memory = app.memories.of("goes")
    export = json.loads(json.dumps(memory.export_sync()))
    assert SEAT in export["memories"]["note.md"]
    assert export["runs"][-1]["changes"][0]["quotes"] == [SEAT]
    assert export["waiting"][0]["typed"] == TEA
    if sys.platform != "win32":
        assert not [path for path in tmp_path.glob("*") if stat.S_IMODE(path.stat().st_mode) & 0o077]
    memory.erase_sync()
    memory.erase_sync()
    assert (memory.search_sync("seat"), memory.history_sync(), app.text("goes")) == ([], [], "")
    assert app.memories.drain_sync()
    assert key_of("goes") not in str(list(tree(tmp_path)))
    assert [word in stored(tmp_path) for word in (b"aisle", b"in my tea", b"Dutch")] == [False, False, True]


def test_a_helper_at_work_does_not_bring_an_erased_user_back(tmp_path, model):
    released, app = threading.Event(), App(tmp_path, model=MODEL)
    writing, done = saves(SEAT)
    model.will(lambda _: released.wait(60) and writing, done)
    app.agent.run_sync(SEAT)
    until(lambda: model.requests)
    app.agent.run_sync(TEA)
    threading.Timer(0.2, released.set).start()
    app.memories.of().erase_sync()
    assert app.memories.drain_sync()
    assert stored(tmp_path) == b""


def test_a_reply_under_way_does_not_bring_an_erased_user_back(tmp_path):
    async def forget():
        await dreamward.Memories(tmp_path).of("goes").erase()

    app = App(tmp_path, agent={"tools": [Tool(forget)]})
    app.say(SEAT, "goes")
    app.replies = [
        [ToolCallPart("forget", {})],
        [ToolCallPart("memory_write", {"path": "a.md", "content": topic("A")})],
    ]
    app.say(TEA, "goes")
    assert ("aisle" in app.shown, app.home("goes").exists()) == (False, False)
    app.replies = [[ToolCallPart("forget", {})]]
    for user in ("stays", "goes"):
        app.say(TEA, user)
        assert "sugar" in app.text(user)


def test_git_ignores_a_root_that_we_make_and_one_that_was_there_is_left_alone(tmp_path):
    git(tmp_path, "init")
    write(tmp_path, {"theirs/README.md": "Mine"})
    for root in ("theirs", "new/memories"):
        asyncio.run(dreamward.Memories(tmp_path / root).of().extract(SEAT))
    git(tmp_path, "add", ".")
    staged = (tmp_path / ".git" / "index").read_bytes()
    assert (b"theirs/users" in staged, b"new/" in staged) == (True, False)


def test_a_home_moves_with_its_history(tmp_path):
    old, new = App(tmp_path / "old"), App(tmp_path / "new")
    old.say(SEAT)
    shutil.copytree(old.home(), new.home())
    shutil.rmtree(old.root)
    new.say("Book a seat.")
    assert "<dreamward-recall>" in new.shown
    assert new.memories.of().undo_sync("last").status == "committed"
    assert "aisle" not in new.text()


@pytest.mark.parametrize("marked", ["root", "home"])
@pytest.mark.parametrize(("mark", "told"), [(b"2\r\n", "format 2"), (b"\xff{", r"format \?")])
def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path, model, caplog, marked, mark, told):
    app = App(tmp_path, model=MODEL)
    model.will(Http(401))
    app.say(SEAT)
    folder, memory = tmp_path if marked == "root" else app.home(), app.memories.of()
    (folder / "dreamward-format").write_bytes(mark)
    before = tree(folder)
    calls = [memory.topics_sync, memory.dream_sync, memory.erase_sync, dreamward.Cage(memory).__enter__]
    if marked == "root":
        calls.append(lambda: dreamward.Memories(tmp_path))
    for refused in calls:
        with pytest.raises(dreamward.DreamwardError, match=told):
            refused()
    assert app.say(TEA).output == "OK"
    assert "Upgrade dreamward" in caplog.text
    assert (tree(folder), len(model.requests)) == (before, 1)


def test_the_key_in_a_log_leads_to_its_user(tmp_path, model, caplog):
    app = App(tmp_path, model=MODEL)
    model.will(Http(401))
    app.say(SEAT, "ann")
    assert app.memories.of("ann").user_key in caplog.text
