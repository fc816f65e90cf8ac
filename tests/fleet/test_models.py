"""The agent's model, when the workers' settings name none."""

import asyncio

import pytest
from pydantic_ai import Agent
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel
from pydantic_ai.providers.openai import OpenAIProvider

from dreamward import DreamwardError, Memories, Remember
from support.server import PROVIDERS, ScriptedModel
from support.temporal import drained, exported, saved, wishes


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_model_travels_under_a_name_for_the_same_api(model, name):
    pytest.importorskip("temporalio")
    from dreamward.jobs.fleet.naming import label_of

    for given in (name, FallbackModel(name, TestModel())):
        label, is_reachable = label_of(Agent(given).model)
        assert (label.split()[0], is_reachable) == (name.replace("-responses", ""), True)


def test_a_worker_calls_only_the_endpoint_that_served_the_user(cluster, scribe, monkeypatch, caplog, request):
    for name, value in scribe.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("dreamward.jobs.fleet.link.IN_A_REPLY", {"context": 60, "tool": 60})
    request.addfinalizer((private := ScriptedModel()).close)
    private.will("Noted.")
    cluster.worker(settings="driver = 'proposals'")
    memories = Memories(fleet := cluster.fleet())
    models = {
        "private": OpenAIChatModel("local", provider=OpenAIProvider(f"{private.url}/v1", "theirs")),
        "custom": TestModel(call_tools=[]),
        "plain": FallbackModel("openai-chat:local", "openai-chat:other"),
    }
    for user, theirs in models.items():
        asyncio.run(Agent(theirs, capabilities=[Remember(memories, user=user)]).run(wishes(user.upper())[0]))
    assert drained(fleet)
    assert saved(fleet, "plain") == wishes("PLAIN")[:1]
    assert memories.of("plain").extract_sync(wishes("PLAIN")[1]).usage.requests == 1
    for user, cause in (("private", "another endpoint"), ("custom", "cannot make the model")):
        export = exported(fleet, user)
        assert (len(export["waiting"]), cause in export["runs"][0]["reason"]) == (1, True)
        with pytest.raises(DreamwardError, match=cause):
            memories.of(user).extract_sync(wishes(user.upper())[1])
        assert user.upper() not in scribe.sent
    assert caplog.text.count("an endpoint of its own") == 1
