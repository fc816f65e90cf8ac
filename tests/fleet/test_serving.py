"""One shard at work, as an application meets it."""

import asyncio
import base64
import json
import threading
import time
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest
from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from dreamward import DreamwardError, Memories, Remember
from dreamward.jobs.users.homes import key_of
from dreamward.settings.errors import InputError
from support.hook import until
from support.server import CutOff, Http
from support.temporal import Cluster, Scribe, drained, exported, needs_temporal, saved, tell, wishes
from support.world import token, topic, tree, write

KEY = "key-of-the-workers-provider"
LIMITS = "limits.daily_requests = 5\ndream.after_conversations = 3\n"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    needs_temporal()
    with closing(Scribe()) as scribe:
        environment = scribe.environment | {"OPENAI_API_KEY": KEY}
        with closing(Cluster(tmp_path_factory.mktemp("fleet"), environment)) as cluster:
            cluster.start_server("--db-filename", "server.db")
            cluster.worker(settings=Scribe.SETTINGS + LIMITS)
            yield cluster, scribe


@pytest.fixture
def cluster(shared):
    return shared[0]


@pytest.fixture
def scribe(shared):
    shared[1].before = lambda messages: None
    return shared[1]


@pytest.fixture
def fleet(cluster, scribe, monkeypatch):
    monkeypatch.setattr("dreamward.jobs.fleet.link.IN_A_REPLY", {"context": 60, "tool": 60})  # the machine may be busy
    with closing(cluster.fleet()) as fleet:
        yield fleet


def name_of(user):
    return f"dreamward/0-of-1/user/{key_of(user)}"


def home_of(cluster, user):
    return cluster.folder / "root" / "users" / key_of(user)[:2] / key_of(user)


def readable(value):
    """A history's JSON, with its payloads decoded."""
    if isinstance(value, dict):
        return " ".join(base64.b64decode(v).decode() if k == "data" else readable(v) for k, v in value.items())
    return " ".join(map(readable, value)) if isinstance(value, list) else str(value)


def memo_of(cluster, user):
    async def look(client):
        return await (await client.get_workflow_handle(name_of(user)).describe()).memo()

    return cluster.ask(look)


def sleeping(cluster, user):
    """Waits for a timer of over a minute. Returns its seconds, and the history of the run that holds it."""

    async def look(client):
        workflow = client.get_workflow_handle(name_of(user))
        while True:
            history = await workflow.fetch_history()
            if (seconds := history.events[-1].timer_started_event_attributes.start_to_fire_timeout.seconds) > 60:
                return seconds, readable(history.to_json_dict())
            await asyncio.sleep(0.1)

    return cluster.ask(look)


def test_an_agent_has_recall_and_tools_and_the_server_keeps_only_redacted_turns(cluster, scribe, fleet):
    user, seen = "李雷 <lei@example.test>", []
    write(home_of(cluster, user) / "memory", {"pet.md": topic("My parrot is called Quillon.", "pet", "The parrot")})

    def reply(messages, info):
        seen.append(str(messages))
        if len(messages) > 1:
            return ModelResponse([TextPart("Noted.")])
        calls = {
            "memory_read": {"path": "pet.md"},
            "memory_write": {"path": "cat.md", "content": topic("Cat: Zibbet.")},
        }
        return ModelResponse([ToolCallPart(name, arguments) for name, arguments in calls.items()])

    agent = Agent(FunctionModel(reply), capabilities=[Remember(Memories(fleet), user=user)])
    assert asyncio.run(agent.run(f"What is my parrot called? My key is {token()}")).output == "Noted."
    scribe.before = lambda messages: Http(401, {"error": {"message": f"Quillon {KEY}"}})
    tell(fleet, user, wishes(11)[0])
    cluster.expect(cluster.workers[0], "model.bad_key")
    assert [text.count("Quillon") for text in seen] == [1, 2]
    assert "Cat: Zibbet." in saved(fleet, user)

    histories = " ".join(readable(history.to_json_dict()) for history in cluster.histories())
    stored = b"".join(file.read_bytes() for file in cluster.folder.glob("server.db*")).decode(errors="replace")
    for place in (histories, stored):
        assert "What is my parrot called?" in place
    for place in (histories, stored, cluster.output()):
        assert [word for word in ("Quillon", "Zibbet", "example.test", token(), KEY) if word in place] == []
    assert "parrot" not in cluster.output()
    Memories(fleet).of(user).erase_sync()


def test_the_rest_of_the_library_works_as_it_does_on_one_machine(cluster, fleet):
    memory, (wish, *_) = Memories(fleet).of("library"), wishes(12)
    run = memory.extract_sync([{"role": "user", "content": wish}])
    assert [hit.path for hit in memory.search_sync("parcels")] == ["to-locker-12.md"]
    assert memory.undo_sync(run).status == "committed"
    memory.remember_sync("I take my tea black.")
    memory.edit_sync(memory.topics_sync()[0].path, "I drink coffee now.")
    (coffee,) = memory.topics_sync()
    assert (coffee.body, memory.forget_sync(coffee.path, purge=True).status) == ("I drink coffee now.", "committed")
    with pytest.raises(DreamwardError, match="Upgrade the workers"):
        asyncio.run(memory._call("of_a_later_release"))
    with pytest.raises(InputError, match="abcdef") as caught:
        memory.undo_sync("abcdef")
    assert caught.value.key == "memory.unknown_run"
    with pytest.raises(DreamwardError, match="1 MB"):
        memory.search_sync("word " * 250_000)

    files = {f"{number}.md": topic("长" * 20_000) for number in range(25)}  # as JSON, over the server's limit
    write(home_of(cluster, "library") / "memory", files)
    assert files.items() <= memory.export_sync()["memories"].items()


def test_turns_that_come_during_a_round_keep_their_order_and_share_the_next(scribe, fleet):
    texts, release = wishes(13), threading.Event()
    scribe.before = lambda messages: release.wait() and None
    tell(fleet, "order", texts[0])
    until(lambda: scribe.batches_with(texts[0]))
    for text in texts[1:]:
        tell(fleet, "order", text)
    until(lambda: drained(fleet, 0.1))
    release.set()
    drained(fleet)
    assert scribe.batches_with(" 13") == [texts[:1], texts[1:]]


def test_a_backlog_passes_in_bounded_payloads_and_runs_and_loses_no_turn(cluster, scribe, fleet):
    scribe.before = lambda messages: Http(429, "Later.", {"retry-after": "7200", "retry-after-ms": "7200000"})
    texts = [wishes(14)[0], *(f"Part {number}: " + "长" * 8000 for number in range(100))]
    tell(fleet, "backlog", texts[0])
    drained(fleet)
    seconds, history = sleeping(cluster, "backlog")
    assert 7000 < seconds <= 7200
    assert memo_of(cluster, "backlog") == {"cause": "model.rate", "set_aside": 0}
    assert texts[0] not in history  # the run that had it is closed, and expires
    asked = len(scribe.requests)

    with pytest.raises(InputError, match="1 MB"):
        tell(fleet, "backlog", *texts[1:], "x" * 1_000_001)
    drained(fleet)
    assert [turn["typed"] for turn in exported(fleet, "backlog")["waiting"]] == texts
    assert len(scribe.requests) == asked
    sleeping(cluster, "backlog")
    runs = cluster.histories(f"WorkflowId = '{name_of('backlog')}'")
    assert max(event.ByteSize() for run in runs for event in run.events) < 1_100_000
    assert len(runs) > 2


def test_no_turn_is_lost_as_workflows_end_and_begin(cluster, fleet):
    texts = [f"ok {number}" for number in range(40)]
    for number, text in enumerate(texts):
        tell(fleet, "chatter", text)
        time.sleep(number % 8 * 0.02)
    drained(fleet)
    until(lambda: not cluster.workflows(f"WorkflowId = '{name_of('chatter')}' AND ExecutionStatus = 'Running'"))
    runs = sorted(cluster.histories(f"WorkflowId = '{name_of('chatter')}'"), key=lambda run: run.events[0].task_id)
    inputs = [event.activity_task_scheduled_event_attributes.input.payloads for run in runs for event in run.events]
    assert [turn["typed"] for given in inputs if given for turn in json.loads(given[0].data)["turns"]] == texts


def test_a_capped_user_waits_until_tomorrow_and_holds_up_no_other(cluster, fleet):
    for text in [*wishes(15), wishes(16)[0]]:
        tell(fleet, "spender", text)
        drained(fleet)
    tell(fleet, "thrifty", wishes(17)[0])
    drained(fleet)
    assert memo_of(cluster, "spender") == {"cause": "model.capped", "set_aside": 0}
    left = datetime.combine(date.today() + timedelta(1), datetime.min.time()).timestamp() - time.time()
    assert left < 300 or abs(sleeping(cluster, "spender")[0] - left) < 300
    assert (len(saved(fleet, "spender")), len(saved(fleet, "thrifty"))) == (5, 1)


def test_a_dream_that_will_be_due_has_a_timer(cluster, fleet):
    for number, text in enumerate(wishes(18)[:3]):
        tell(fleet, "dreamer", text, conversation=f"talk-{number}")
        drained(fleet)
    assert 23 * 3600 < sleeping(cluster, "dreamer")[0] <= 24 * 3600


def test_a_batch_that_keeps_failing_is_set_aside_and_later_turns_go_on(cluster, scribe, fleet):
    poison, later, *_ = wishes(19)
    scribe.before = lambda messages: CutOff("{") if poison in messages else None
    tell(fleet, "poisoned", poison)
    until(lambda: scribe.batches_with(poison))
    tell(fleet, "poisoned", later)
    cluster.expect(cluster.workers[0], f"1 turn(s) of user {key_of('poisoned')} failed three times")
    drained(fleet)
    assert saved(fleet, "poisoned") == [later]
    assert memo_of(cluster, "poisoned") == {"cause": "", "set_aside": 1}
    scribe.before = lambda messages: None
    assert [run.status for run in Memories(fleet).of("poisoned").retry_sync()] == ["committed"]


def test_erasure_takes_the_home_the_queued_turns_and_the_histories(cluster, scribe, fleet):
    texts, release = wishes("ERASED"), threading.Event()
    for user, text in (("leaver", texts[0]), ("stayer", wishes(20)[0])):
        tell(fleet, user, text)
    drained(fleet)
    scribe.before = lambda messages: release.wait() and None
    tell(fleet, "leaver", texts[1])
    until(lambda: scribe.batches_with(texts[1]))
    tell(fleet, "leaver", texts[2])
    until(lambda: drained(fleet, 0.1))
    assert len(cluster.workflows(f"WorkflowId = '{name_of('leaver')}'")) == 2

    erasing = threading.Thread(target=Memories(fleet).of("leaver").erase_sync)
    erasing.start()
    until(lambda: cluster.workflows("WorkflowType = 'dreamward.erasure' AND ExecutionStatus = 'Running'"))
    release.set()
    erasing.join()
    assert not home_of(cluster, "leaver").exists()
    until(lambda: not cluster.workflows(f"WorkflowId = '{name_of('leaver')}'"))
    assert "ERASED" not in " ".join(readable(history.to_json_dict()) for history in cluster.histories())
    assert b"ERASED" not in b"".join(data for data in tree(cluster.folder / "root").values() if data is not True)
    assert not scribe.batches_with(texts[2])
    assert saved(fleet, "stayer") == wishes(20)[:1]
    tell(fleet, "leaver", wishes(21)[0])
    drained(fleet)
    assert saved(fleet, "leaver") == wishes(21)[:1]
