"""Whose model a user's text may go to."""

import asyncio
import gc
import os
import weakref
from contextlib import closing

import httpx2
import pytest
from openai import AsyncAzureOpenAI, AsyncOpenAI
from pydantic_ai import Agent
from pydantic_ai.models import infer_model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.providers.openai import OpenAIProvider

import dreamward
from dreamward.agents.models.identity import identity
from support.app import SEAT, TEA, saves
from support.server import PROVIDERS, Http, ScriptedModel, operations

DREAMS = {"dream.after_conversations": 1}


def chat(url=None, key="dummy", settings=None, **more):
    return OpenAIChatModel("local", provider=OpenAIProvider(base_url=url, api_key=key, **more), settings=settings)


def talk(memories, theirs, user, text):
    Agent(theirs, capabilities=[dreamward.Remember(memories, user=user)]).run_sync(text)
    return memories.drain_sync()


@pytest.fixture
def other():
    with closing(ScriptedModel()) as server:
        yield server


def test_retries_calls_and_dreams_go_to_the_users_own_model(tmp_path, model, other):
    memories, bobs = dreamward.Memories(tmp_path, settings=DREAMS), f"{other.url}/v1"
    model.will("Noted.", Http(401), *saves(SEAT), *saves(TEA, "tea.md"), "Done.", "Hello.", "Done.")
    assert not talk(memories, chat(), "alice", SEAT)
    other.will("Hello.", "Hello.")
    assert talk(memories, chat(bobs), "bob", "Hello")
    alice = memories.of("alice")
    assert [alice.extract_sync(TEA).status, alice.dream_sync().status] == ["committed", "unchanged"]
    assert memories.of("stranger").extract_sync(TEA).usage.requests == 0

    for entry in (tmp_path / "due" / "dream").iterdir():
        os.utime(entry, (0, 0))
    later = dreamward.Memories(tmp_path, settings=DREAMS | {"dream.after_hours": 0})  # as after a restart
    talk(later, chat(bobs), "bob", "Hello")
    with pytest.raises(dreamward.DreamwardError, match="Run their agent first"):
        later.of("alice").dream_sync()
    assert ("aisle" in other.sent, "in my tea" in other.sent) == (False, False)


def test_after_a_restart_work_waits_for_the_same_endpoint_and_key(tmp_path, model):
    model.will("Noted.", Http(401), "Hello.", "Hello.", *saves(SEAT))
    talk(dreamward.Memories(tmp_path), chat(key="first"), "a", SEAT)
    later = dreamward.Memories(tmp_path)
    assert [talk(later, chat(key=key), "b", "Hello") for key in ("second", "first")] == [False, True]


def chat_through(client):
    return OpenAIChatModel("a", provider=OpenAIProvider(openai_client=client))


def azure(token):
    return AsyncAzureOpenAI(azure_endpoint="http://127.0.0.1:9", api_version="1", azure_ad_token_provider=lambda: token)


class Routing(WrapperModel):
    pass


@pytest.mark.parametrize(("make", "lasts"), [
    (lambda mark: chat(f"http://127.0.0.1:9/{mark}"),                                         True),
    (lambda mark: chat(key=mark),                                                             True),
    (lambda mark: chat(settings={"extra_headers": {"tenant": mark}}),                         True),
    (lambda mark: chat(http_client=httpx2.AsyncClient(headers={"tenant": mark})),             True),
    (lambda mark: chat(http_client=httpx2.AsyncClient(headers={"connection-id": mark})),      True),
    (lambda mark: chat_through(AsyncOpenAI(api_key="a", organization=mark)),                  True),
    (lambda mark: chat_through(AsyncOpenAI(api_key="a", default_headers={"tenant": mark})),   True),
    (lambda mark: chat_through(AsyncOpenAI(api_key="a", default_query={"tenant": mark})),     True),
    (lambda mark: FallbackModel(TestModel(), chat(key=mark)),                                 False),
    (lambda mark: FallbackModel(chat(), WrapperModel(chat(key=mark))),                        True),
    (lambda mark: chat(http_client=httpx2.AsyncClient(auth=("me", mark))),                    False),
    (lambda mark: chat_through(azure(mark)),                                                  False),
    (lambda mark: Routing(chat()),                                                            False),
])  # fmt: skip
def test_models_that_may_differ_are_told_apart(make, lasts):
    one = make("a")
    assert identity(one) == identity(one) != identity(make("b"))
    assert (identity(one) == identity(make("a"))) == lasts


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_model_by_name_is_the_same_each_time(model, name):
    assert identity(infer_model(name)) == identity(infer_model(name))


def test_an_upgrade_of_the_sdk_leaves_a_model_the_same():
    def made_by(version):
        headers = {"User-Agent": f"sdk/{version}", "X-Stainless-Package-Version": version}
        return chat_through(AsyncOpenAI(api_key="a", default_headers=headers))

    assert identity(made_by("1")) == identity(made_by("2"))


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_copy_of_the_model_serves_once_its_loop_has_closed(tmp_path, model, name):
    """This rests on private names of pydantic-ai's, so it fails first when they change."""
    memories, theirs = dreamward.Memories(tmp_path), infer_model(name)
    model.will("Hello.", *saves(SEAT))
    asyncio.run(Agent(theirs, capabilities=[dreamward.Remember(memories)]).run("Hello"))
    client = theirs.client
    assert memories.of().extract_sync(SEAT).status == "committed"
    assert (theirs.client is client, client.is_closed()) == (True, False)


def test_the_models_of_idle_users_are_let_go_unless_the_application_keeps_them(tmp_path, monkeypatch):
    monkeypatch.setattr("dreamward.jobs.users.lenders.KEPT", 1)
    memories, models = dreamward.Memories(tmp_path), [TestModel(call_tools=[]) for _ in range(4)]

    async def main():
        for user, theirs in enumerate(models):
            await Agent(theirs, capabilities=[dreamward.Remember(memories)]).run("Hello", user_id=str(user))
        assert await memories.drain()

    asyncio.run(main())
    alive = list(map(weakref.ref, models))
    del models[1:]
    gc.collect()
    assert [bool(one()) for one in alive] == [True, False, False, True]
    assert memories.of("0").extract_sync(SEAT).usage.requests > 0


@pytest.mark.parametrize("driver", ["tools", "proposals"])
def test_a_fallback_serves_either_driver(tmp_path, model, driver):
    note = {"op": "write", "path": "seat.md", "type": "user", "content": SEAT, "quote": SEAT}
    model.will(Http(401), *([operations(note)] if driver == "proposals" else [saves(SEAT)[0], Http(401), "Done."]))
    memories = dreamward.Memories(tmp_path, model=FallbackModel(chat(), chat()), settings={"driver": driver})
    assert memories.of().extract_sync(SEAT).status == "committed"


def test_a_fault_in_a_model_object_is_our_own_error(tmp_path):
    class Broken(TestModel):
        @property
        def profile(self):
            raise LookupError

    memories = dreamward.Memories(tmp_path, model=Broken(), settings={"driver": "proposals"})
    with pytest.raises(dreamward.DreamwardError, match="LookupError") as caught:
        memories.of().extract_sync(SEAT)
    Agent(TestModel(call_tools=[]), capabilities=[dreamward.Remember(memories)]).run_sync(SEAT)
    assert not memories.drain_sync()
    queued = memories.of().history_sync()[0]
    assert "LookupError" in queued.reason
    assert "doctor" not in f"{caught.value} {queued.reason}"  # no command reaches an application's users


def test_each_model_of_a_fallback_needs_an_allowed_endpoint(tmp_path, model, other):
    model.will(Http(401))
    either = FallbackModel(chat(), chat(f"{other.url}/v1"))
    memories = dreamward.Memories(tmp_path, model=either, settings={"policy.allowed_endpoints": [model.url]})
    assert (memories.of().extract_sync(SEAT).status, other.requests) == ("failed", [])
