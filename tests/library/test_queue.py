import asyncio
import os
import subprocess
import sys
import threading
import time

import httpx2
import pytest
from pydantic_ai import Agent, ModelHTTPError, ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import dreamward
from dreamward.jobs.users.homes import Homes, key_of
from dreamward.transcripts.turn import Turn
from support.app import SEAT, TEA, App, saves, stored
from support.hook import until
from support.server import Http
from support.world import token, tree

MODEL = "openai-chat:local"
SCRIPT = """
import asyncio, gc, os, sys
import dreamward
from pydantic_ai import Agent

agent = Agent("openai-chat:local", capabilities=[dreamward.Remember(dreamward.Memories(sys.argv[1]))])
"""


def program(root, ending, said=SEAT):
    done = subprocess.run([sys.executable, "-c", SCRIPT + ending, root, said], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def statuses(memories, user=""):
    return [(run.helper, run.status) for run in reversed(memories.of(user).history_sync())]


@pytest.mark.skipif((3, 12) <= sys.version_info < (3, 12, 3), reason="these start no thread at exit")
@pytest.mark.parametrize(
    "ending", ["agent.run_sync(sys.argv[2])", "asyncio.run(agent.run(sys.argv[2])); del agent; gc.collect()"]
)
def test_a_script_finishes_its_work_as_it_exits(tmp_path, model, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_BASE_URL", os.environ["OPENAI_BASE_URL"].replace("127.0.0.1", "localhost"))
    model.will("Noted.", *saves(SEAT))
    program(tmp_path, ending)
    assert statuses(dreamward.Memories(tmp_path)) == [("extract", "committed")]


def test_the_turn_of_a_killed_process_is_taken_up_by_the_next(tmp_path, model):
    slow = "from dreamward.jobs.users import crew; crew.SETTLE_SECONDS = crew.LONGEST_WAIT = 60"
    program(tmp_path, f"{slow}; agent.run_sync(sys.argv[2]); os._exit(0)", f"{SEAT} Use {token()}")
    (file,) = tmp_path.glob("**/*.turn")
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0
    assert token().encode() not in stored(tmp_path)
    memories = dreamward.Memories(tmp_path)
    assert not memories.drain_sync()  # it waits for the agent's model
    model.will("Hello.", *saves(SEAT))
    Agent(MODEL, capabilities=[dreamward.Remember(memories)]).run_sync("Hello", user_id="somebody else")
    until(lambda: ("extract", "committed") in statuses(memories))
    assert memories.drain_sync()


def test_a_new_model_of_the_helpers_takes_over_what_waited_for_the_old(tmp_path, model):
    model.will(Http(401))
    App(tmp_path, model=MODEL).say(SEAT)
    assert (later := App(tmp_path)).memories.drain_sync()
    assert "aisle" in later.text()


def test_a_turn_that_is_delivered_twice_commits_once(tmp_path):
    homes, key, turn = Homes(tmp_path), key_of(""), Turn("1", SEAT)
    for turns in ([turn, turn], [turn]):
        homes.accept(key, turns)
        assert homes.work(key).turns == 0
    assert statuses(dreamward.Memories(tmp_path)) == [("extract", "committed"), ("extract", "skipped")]


def test_many_users_at_once_through_two_queues_on_one_root(tmp_path):
    apps, things = [App(tmp_path), App(tmp_path)], ["locker", "bicycle", "desk"]

    async def talk(user):
        for at, thing in enumerate(things):
            await apps[at % 2].agent.run(f"Remember that my {thing} has the number {at + 1}{user}.", user_id=str(user))

    async def main():
        await asyncio.gather(*map(talk, range(700, 712)))
        await apps[0].memories.drain()
        return await apps[1].memories.drain()

    assert asyncio.run(main())
    for user in range(700, 712):
        changes = [c for run in apps[0].memories.of(str(user)).history_sync() for c in run.changes]
        assert sorted(quote[-5:-1] for c in changes for quote in c.quotes) == [f"{at}{user}" for at in (1, 2, 3)]
    assert tree(tmp_path / "due" / "turns") == {}


def test_a_failure_is_tried_again_by_itself(tmp_path, model, monkeypatch):
    monkeypatch.setattr("dreamward.jobs.job.DELAYS", (0.2,))
    app = App(tmp_path, model=MODEL)
    model.will(Http(401), *saves(SEAT))
    app.agent.run_sync(SEAT)
    until(lambda: statuses(app.memories) == [("extract", "failed"), ("extract", "committed")])


def test_a_refused_turn_is_set_aside_only_once_the_model_has_answered_another(tmp_path, model, caplog):
    app, refusal = App(tmp_path, model=MODEL), Http(400, {"error": "No."})
    model.will(*[refusal] * 4, *saves(TEA, "tea.md"), *[refusal] * 3, *saves(SEAT))
    app.say(SEAT)
    assert [app.memories.drain_sync() for _ in range(3)] == [False] * 3  # the model may be out of order
    app.say(TEA)
    assert ("sugar" in app.text(), "aisle" in app.text()) == (True, False)
    assert [app.memories.drain_sync(), app.memories.drain_sync()] == [False, True]
    assert f"1 turn(s) of user {key_of('')}" in caplog.text
    assert [run.status for run in app.memories.of().retry_sync()] == ["committed"]
    assert app.memories.of().export_sync()["waiting"] == []


def test_several_refused_turns_do_not_hold_up_the_later_ones(tmp_path):
    def answer(messages, info):
        if "forbidden" in str(messages):
            raise ModelHTTPError(400, "picky", "No.")
        return ModelResponse([TextPart("Nothing to save.")])

    homes, key = Homes(tmp_path), key_of("")
    for number, text in enumerate([f"{SEAT} It is forbidden.", f"{TEA} It is forbidden.", TEA]):
        homes.accept(key, [Turn(str(number), text)])
        left = homes.work(key, lambda: FunctionModel(answer), insist=True)
    assert left.turns == 2
    assert [homes.work(key, lambda: FunctionModel(answer), insist=True).set_aside for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(("status", "hours"), [(400, 48), (404, 1)])
def test_a_refused_turn_of_a_user_who_is_gone_is_tried_ever_more_rarely(tmp_path, status, hours):
    def answer(messages, info):
        raise ModelHTTPError(status, "picky", "No.")

    homes, key = Homes(tmp_path), key_of("")
    homes.accept(key, [Turn("1", SEAT)])
    for file in tmp_path.rglob("*.turn"):
        os.utime(file, (time.time() - 48 * 3600,) * 2)
    lefts = [homes.work(key, lambda: FunctionModel(answer), insist=True) for _ in range(5)]
    assert [(round(left.seconds / 3600), left.turns) for left in lefts[-2:]] == [(1, 1), (hours, 1)]


def test_a_user_who_goes_on_talking_does_not_wait_out_a_long_delay(tmp_path, model, monkeypatch):
    monkeypatch.setattr("dreamward.jobs.users.rounds.RETURN_SECONDS", 0)
    homes, key = Homes(tmp_path, {"model": MODEL}), key_of("")
    model.will(Http(401), *saves(SEAT))
    homes.accept(key, [Turn("1", SEAT)])
    assert [homes.work(key).turns, homes.work(key).turns, len(model.requests)] == [1, 1, 1]
    homes.accept(key, [Turn("2", TEA)])
    assert homes.work(key).turns == 0


def test_a_dream_comes_when_it_is_due(tmp_path):
    app = App(tmp_path, settings={"dream.after_hours": 0, "dream.after_conversations": 2})
    app.say("Hello", message_history=app.say(SEAT).all_messages())
    assert "dream" not in dict(statuses(app.memories))
    app.say(TEA)
    assert statuses(app.memories)[-1] == ("dream", "unchanged")


def test_a_dream_comes_to_a_user_who_has_gone_quiet(tmp_path):
    App(tmp_path, settings={"dream.after_conversations": 1}).say(SEAT)
    (entry,) = (tmp_path / "due" / "dream").iterdir()
    os.utime(entry, (0, 0))  # a day goes by, and the service is started again
    app = App(tmp_path, settings={"dream.after_hours": 0, "dream.after_conversations": 1})
    app.say("Hello", "somebody else")
    assert statuses(app.memories) == [("extract", "committed"), ("dream", "unchanged")]


def test_requests_run_on_the_applications_loop_and_no_file_is_opened_there(tmp_path):
    threads, opened = [], []

    async def answer(messages, info):
        threads.append(threading.get_ident())
        return ModelResponse([TextPart("Done.")])

    def audit(event, arguments):
        if event in ("open", "sqlite3.connect", "os.mkdir", "os.scandir") and str(tmp_path) in str(arguments[0]):
            opened.append(threading.get_ident())

    async def main():
        sys.addaudithook(audit)
        await Agent(FunctionModel(answer), capabilities=[dreamward.Remember(memories)]).run(SEAT)
        await memories.drain()
        await memories.of().extract(TEA)
        async with dreamward.Cage(memories.of()):
            pass
        await memories.of().erase()

    memories = dreamward.Memories(tmp_path)
    asyncio.run(main())
    assert threads == [threading.get_ident()] * 3
    assert set(opened) - set(threads) == set(opened) != set()


@pytest.mark.parametrize("is_own_client", [False, True])
def test_run_sync_with_a_loop_that_stands_still(tmp_path, model, is_own_client):
    client = httpx2.AsyncClient(headers={"x-mine": "1"}) if is_own_client else None
    memories, theirs = dreamward.Memories(tmp_path), OpenAIChatModel("a", provider=OpenAIProvider(http_client=client))
    agent = Agent(theirs, capabilities=[dreamward.Remember(memories)])
    model.will("Noted.", *saves(SEAT), "Hello.")
    agent.run_sync(SEAT)
    assert not is_own_client or memories.drain_sync()
    until(lambda: statuses(memories) == [("extract", "committed")])
    assert agent.run_sync("Hello").output == "Hello."
    assert theirs.client.max_retries == 2


def test_a_model_that_the_application_has_closed_still_serves(tmp_path, model):
    async def main():
        async with Agent(MODEL, capabilities=[dreamward.Remember(memories)]) as agent:
            await agent.run(SEAT)
        assert await memories.drain()

    memories = dreamward.Memories(tmp_path)
    model.will("Noted.", *saves(SEAT))
    asyncio.run(main())
    assert statuses(memories) == [("extract", "committed")]


def test_the_model_of_one_users_run_never_serves_another(tmp_path, model):
    app = App(tmp_path, model=None)
    model.will("Noted.", Http(401))
    app.say(SEAT, "a", model=OpenAIChatModel("a", provider=OpenAIProvider(api_key="first")))
    later, asked = App(tmp_path, model=None), len(model.requests)
    later.say("Hello", "b", model=OpenAIChatModel("a", provider=OpenAIProvider(api_key="second")))
    assert len(model.requests) == asked + 1
    assert len(later.memories.of("a").export_sync()["waiting"]) == 1
