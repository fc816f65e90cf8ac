import asyncio
import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from pydantic_ai import Agent

from dreamward import Cage, DreamwardError, Memories, Memory, Remember
from support.app import SEAT, TEA, saves
from support.server import Http, call
from support.world import ROOT, token, topic, tree, write

MODEL = "openai-chat:local"


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_importing_is_light_and_using_changes_nothing_global(tmp_path):
    script = f"""
import sys
before = set(sys.modules)
import dreamward
assert set(sys.modules) - before == {{"dreamward"}}
dreamward.Memories({str(tmp_path)!r}).of().extract_sync({SEAT!r})
assert "pydantic_ai" not in sys.modules
import logging, os, signal, warnings, pydantic_ai
from pydantic_ai.models.test import TestModel
def state():
    handlers = signal.getsignal(signal.SIGINT), [*logging.root.handlers], warnings.showwarning
    return dict(os.environ), os.getcwd(), pydantic_ai.BANNER_ENABLED, handlers, id(warnings.filters)
os.environ.pop("PYTEST_VERSION")
os.environ["CLAUDECODE"] = "1"  # pydantic-ai then shows its banner without a terminal
before = state()
from dreamward import *
assert Memories({str(tmp_path)!r}, model=TestModel(call_tools=[])).of().dream_sync().usage.requests == 1
assert state() == before
"""
    assert python("-c", script) == ""


@pytest.mark.parametrize(
    ("example", "lines"),
    [
        ("agent", ["You told me: always give recipes in metric units."]),
        ("helper", ["denied: read read.credential", "committed ['release-day.md']"]),
        (
            "service",
            [
                "user-2: You told me: always book me a window seat.",
                "after edit: You told me: Book me a seat in the front row.",
                "after erase: Nothing comes to mind.",
            ],
        ),
    ],
)
def test_examples(example, lines):
    assert set(lines) <= set(python(ROOT / "examples" / f"{example}.py").splitlines())


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "user", "content": SEAT}],
        ({"role": " User", "content": f"\ufeff{SEAT}\r\n", "timestamp": "2026-03-10T12:00:00Z"},),
        [{"role": "user", "content": SEAT, "timestamp": datetime(2026, 3, 10, tzinfo=UTC)}],
        [{"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": SEAT}]}],
        [{"role": "system", "content": TEA}, {"role": "user", "content": SEAT}, {"role": "tool", "content": TEA}],
        [{"role": "assistant", "content": None}, {"role": "user", "content": f"{SEAT}\n\n\ud800 {token()}"}],
    ],
    ids=range(6),
)
def test_messages_are_extracted_once(tmp_path, messages):
    memory = Memories(tmp_path).of()
    assert memory.extract_sync(messages, dry_run=True).status == "proposed"
    run = memory.extract_sync(messages)
    assert [change.path for change in run.changes] == ["always-book-me-aisle-seat.md", "MEMORY.md"]
    assert memory.extract_sync(messages).status == "skipped"
    assert memory.extract_sync([*messages, {"role": "user", "content": TEA}]).status == "committed"


def test_review_and_undo(tmp_path):
    memory = Memories(tmp_path, settings={"review.hold_all": True}).of()
    seat, tea = memory.extract_sync(SEAT), memory.extract_sync(TEA)
    assert (memory.held_sync(), seat.changes[0].op) == ([seat, tea], "create")
    assert memory.reject_sync(tea.id).status == "rejected"
    assert memory.approve_sync(seat).status == "committed"
    assert [hit.path for hit in memory.search_sync("seat tea")] == [seat.changes[0].path]
    assert [memory.undo_sync(seat).status, memory.undo_sync(seat).status] == ["committed", "failed"]
    assert (memory.search_sync("seat"), len(memory.history_sync(limit=3))) == ([], 3)


def test_a_projects_memory_is_the_one_that_the_commands_see(world):
    memory = Memory.of_project(world.project, memory_dir=world.memory)
    run = memory.extract_sync(SEAT)
    assert [one["id"] for one in world.json("log")] == [run.id]
    assert memory.judge_sync("git log | head")
    assert not memory.judge_sync("touch a")
    assert memory.judge_sync("ls", shell="pwsh").rule == "shell.pwsh"
    assert "project=" in Memories(world.outside).of().judge_sync("ls").reason
    write(world.memory, {"key.md": topic(token())})
    assert token() not in json.dumps(memory.export_sync())


def test_a_helper_from_a_file_and_a_dream(tmp_path, model):
    write(tmp_path, {"seats.md": "\ufeff---\r\ntrigger: turn\r\ntools: [memory_write]\r\n---\r\nNote seats."})
    memory = Memories(tmp_path / "root", model=MODEL).of()
    model.will(*saves(SEAT), Http(401))
    run = memory.run_sync(tmp_path / "seats.md", messages=SEAT)
    assert (run.helper, run.status, model.offered) == ("seats", "committed", ["memory_write"])
    failed, again = memory.dream_sync(), memory.dream_sync()
    assert [(one.status, one.cause) for one in (failed, again)] == [("failed", "model.bad_key"), ("unchanged", "")]


def test_a_run_says_what_it_cost(tmp_path, model):
    priced = "openai-chat:gpt-4o-mini"
    model.will(*saves(SEAT))
    run = Memories(tmp_path, model=priced).of().extract_sync(SEAT)
    assert (run.model, run.usage.requests, run.usage.input_tokens) == (priced, 2, 200)
    assert run.usage.cost_usd == pytest.approx(2 * 0.000021)


def test_a_twin_works_inside_a_loop_and_in_the_chosen_language(tmp_path):
    async def notebook():
        return Memories(tmp_path, settings={"language": "zh"}).of().extract_sync([])

    assert not asyncio.run(notebook()).reason.isascii()
    assert Memories(tmp_path).of().extract_sync([]).reason.isascii()


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (lambda root: Memories(""), "Name a folder"),
        (lambda root: Memories(__file__), "Name a folder"),
        (lambda root: Memories(None), "where"),
        (lambda root: Memories("localhost:7233"), "Fleet"),
        (lambda root: Memories("s3://bucket/memories"), "not a folder"),
        (lambda root: Memories(root, project=3), "project"),
        (lambda root: Memories(root).drain_sync(seconds=None), "seconds"),
        (lambda root: Memory.of_project(None), "project"),
        (lambda root: Memories(root).of().run_sync(None), "helper"),
        (lambda root: Memories(root).of().remember_sync(" \u200b"), "no text"),
        (lambda root: Memories(root).of().forget_sync(None), "path"),
        (lambda root: Cage(Memories(root).of(), tools=3), "tools"),
        (lambda root: Memories(root, settings={"dream.model": "gpt"}), "gpt"),
        (lambda root: Memories(root, model="gpt"), "gpt"),
        (lambda root: Memories(root, model=3), "model"),
        (lambda root: Memories(root, settings={"limits.daily_request": 1}), "limits.daily_requests"),
        (lambda root: Memories(root, settings={"limits.seconds": "1"}), "limits.seconds"),
        (lambda root: Memories(root, project=root / "none"), "none"),
        (lambda root: Memories(root, project=root), "outside"),
        (lambda root: Memories(root).of(7), "str\\(id\\)"),
        (lambda root: Memory(root), "of_project"),
        (lambda root: Memory.of_project(root).erase_sync(), "forget"),
        (lambda root: Remember(root), "dreamward.Memories"),
        (lambda root: Remember(Memories(root), tools=False), "none"),
        (lambda root: Memories(root).of().extract_sync({"role": "user"}), "list"),
        (lambda root: Memories(root).of().extract_sync([{"role": "human", "content": "a"}]), "Message 1"),
        (lambda root: Memories(root).of().extract_sync([{"role": "user"}]), "Message 1"),
        (lambda root: Memories(root).of().extract_sync([{"role": "user", "content": "", "timestamp": 1}]), "ISO"),
        (lambda root: Memories(root).of().search_sync("a", limit=-1), "limit"),
        (lambda root: Memories(root).of().search_sync("a", mode="fuzzy"), "fuzzy"),
        (lambda root: Memories(root).of().undo_sync("abcd"), "no run"),
        (lambda root: Memories(root).of().run_sync(root / "none.md"), "none.md"),
        (lambda root: Cage(Memories(root).of(), tools=["bash"]), "shell"),
        (lambda root: Cage(Memories(root).of(), tools=[["read"]]), "shell"),
        (lambda root: Cage(Memories(root).of()).run, "after"),
        (lambda root: Agent("test", toolsets=[Cage(Memories(root).of()).toolset]).run_sync("a"), "no open cage"),
        (lambda root: Agent("test").run_sync("a", toolsets=[Cage(Memories(root).of())]), "cage.toolset"),
        (lambda root: Cage(Memories(root, settings={"memory.writing": False}).of()).__enter__(), "memory.writing"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, wrong, told):
    with pytest.raises(DreamwardError, match=told):
        wrong(tmp_path)


def test_the_cage_commits_what_is_quoted_and_denies_the_rest(world, model):
    write(world.outside, {"a.txt": "CANARY"})
    write(world.project, {"a.txt": "Given"})
    calls = [
        call("shell", command="cat a.txt"),
        call("shell", command="touch b"),
        call("read", path="../outside/a.txt"),
    ]
    model.will([*calls, call("memory_write", path="tea.md", content=topic(TEA), quote=TEA)], *saves(SEAT))
    with Cage(Memory.of_project(world.project, memory_dir=world.memory), messages=SEAT, name="seats") as cage:
        Agent(MODEL, toolsets=[cage.toolset]).run_sync("Go.")
        assert world.topics() == {}
    assert (cage.run.status, list(world.topics())) == ("committed", ["note.md"])
    assert [denial.tool for denial in cage.run.denied] == ["shell", "read", "memory_write"]
    assert ("Given" in model.sent, "CANARY" in model.sent, list(tree(world.project))) == (True, False, ["a.txt"])


@pytest.mark.parametrize("error", [ValueError, asyncio.CancelledError])
def test_a_block_that_raises_writes_nothing(tmp_path, model, error):
    async def main():
        async with cage:
            await Agent(MODEL).run("Go.", toolsets=[cage.toolset])
            raise error(TEA)

    memory = Memories(tmp_path).of()
    cage = Cage(memory, messages=SEAT)
    model.will(*saves(SEAT))
    with pytest.raises(error):
        asyncio.run(main())
    assert (cage.run.status, "sugar" in cage.run.reason, memory.export_sync()["memories"]) == ("failed", False, {})
    memory.erase_sync()  # the lock is free


@pytest.mark.parametrize(("tools", "status"), [({}, "unchanged"), ({"tools": ["memory_delete"]}, "committed")])
def test_a_cage_deletes_only_if_asked_to(world, model, tools, status):
    world.fill(5)
    model.will([call("memory_delete", path="fact-1.md", reason="Wrong.")])
    with Cage(Memory.of_project(world.project, memory_dir=world.memory), **tools) as cage:
        Agent(MODEL, toolsets=[cage.toolset]).run_sync("Go.")
    assert cage.run.status == status


def test_nothing_in_a_cage_waits_for_that_cage(tmp_path):
    memories = Memories(tmp_path)
    with Cage(memories.of()):
        for waiting in (memories.of().dream_sync, memories.of().erase_sync, Cage(memories.of()).__enter__):
            with pytest.raises(DreamwardError, match="still open"):
                waiting()
        assert memories.of("other").dream_sync().status == "unchanged"
    assert memories.of().dream_sync().status == "unchanged"
