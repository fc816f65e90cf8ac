"""Shards that move, stop or are set up wrongly, and a server that goes away."""

import asyncio
import shutil
import signal

import pytest
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

from dreamward import DreamwardError, Memories, Remember
from dreamward.jobs.users.homes import Homes, key_of
from dreamward.transcripts.turn import Turn
from support.hook import until
from support.temporal import drained, exported, saved, tell
from support.world import run_cli, tree, write

RULES = [
    "From now on, always use tabs.",
    "From now on, always answer in French.",
    "From now on, never deploy on Fridays.",
]


def refusal(cluster, shard, root):
    """In this process, since a worker that is refused never begins."""
    outcome = run_cli("worker", "--temporal", cluster.address, "--shard", shard, "--root", cluster.folder / root)
    assert outcome.code == 2
    return outcome.err


def test_a_moved_shard_keeps_its_history_and_no_second_root_can_split_it(cluster, monkeypatch):
    folder, fleet = cluster.folder, cluster.fleet()
    worker = cluster.worker("0/1", "old")
    for user in ("a", "leaver"):
        tell(fleet, user, RULES[0])
    drained(fleet)
    before = exported(fleet, "a")
    shutil.copytree(folder / "old", folder / "backup")
    assert "Another worker is serving from" in refusal(cluster, "0/1", "old")
    assert "from another root" in refusal(cluster, "0/1", "backup")
    worker.terminate()
    assert worker.wait() == 0

    for user in ("a", "leaver"):
        tell(fleet, user, RULES[1])
    monkeypatch.setattr("dreamward.jobs.fleet.link.ERASE_SECONDS", 0.1)
    with pytest.raises(DreamwardError, match="has not finished erasing"):
        Memories(fleet).of("leaver").erase_sync()
    shutil.copytree(folder / "old", folder / "新 root")
    write(folder, {f"mixed/users/ff/{'f' * 32}/memory/a.md": "A", "damaged/shard.json": "{"})
    for shard, root, cause in [
        ("0/1", "empty",   "has its users in another root"),
        ("0/1", "backup",  "is an old copy"),
        ("0/2", "empty",   "has 1 shard(s)"),
        ("0/2", "old",     "holds shard 0/1"),
        ("0/2", "mixed",   "1 user(s) who do not belong"),
        ("0/1", "damaged", "is damaged"),
    ]:  # fmt: skip
        assert cause in refusal(cluster, shard, root)

    moved = cluster.worker("0/1", "新 root")
    drained(fleet)
    assert exported(fleet, "a")["runs"][1:] == before["runs"]
    assert Memories(fleet).of("a").undo_sync(before["runs"][0]["id"]).status == "committed"
    assert saved(fleet, "a") == ["always answer in French."]
    until(lambda: cluster.workflows("WorkflowType = 'dreamward.erasure' AND ExecutionStatus = 'Completed'"))
    assert list(Homes(folder / "新 root").user_keys()) == [key_of("a")]

    moved.send_signal(signal.SIGSTOP)  # as if its machine were cut off
    assert "is an old copy" in refusal(cluster, "0/1", "old")
    cluster.worker("0/1", "backup", "--take-over")
    left_behind = tree(folder / "新 root" / "users")
    moved.send_signal(signal.SIGCONT)
    tell(fleet, "a", RULES[2])
    assert moved.wait() == 1
    assert "now served from another root" in cluster.output(moved)
    drained(fleet)
    assert saved(fleet, "a") == ["always use tabs.", "never deploy on Fridays."]
    assert tree(folder / "新 root" / "users") == left_behind


def test_an_agent_replies_while_the_shard_or_the_server_is_down_and_its_turns_follow(cluster, monkeypatch, caplog):
    fleet = cluster.fleet()
    model = TestModel(call_tools=["memory_list"], custom_output_text="Fine.")
    agent = Agent(model, capabilities=[Remember(Memories(fleet), user="a")])

    def reply(prompt):
        return asyncio.run(agent.run(prompt)).output

    def is_recalled():
        try:
            return "always use tabs" in asyncio.run(fleet._backend.call(key_of("a"), "context", {"prompt": "tabs"}))
        except DreamwardError:
            return False

    assert reply(RULES[0]) == "Fine."
    assert "No worker has joined" in caplog.text
    worker = cluster.worker(settings="model = 'embedded'")
    until(is_recalled)

    worker.send_signal(signal.SIGSTOP)
    assert reply(RULES[1]) == "Fine."
    with monkeypatch.context() as patch:  # a shard that is known to be silent is not waited for again
        patch.setattr("dreamward.jobs.fleet.link.ask", lambda *_: pytest.fail("asked"))
        assert not is_recalled()
    worker.send_signal(signal.SIGCONT)
    drained(fleet)
    until(is_recalled)

    cluster.server.kill()
    cluster.server.wait()
    assert reply(RULES[2]) == "Fine."
    assert not drained(fleet, 0.2)
    monkeypatch.setattr("dreamward.jobs.fleet.outbox.MOST_BYTES", 1000)
    with pytest.raises(DreamwardError, match="already wait"):
        tell(fleet, "a", "word " * 200)
    cluster.start_server()  # which has forgotten everything
    assert drained(fleet)
    until(lambda: cluster.workflows("WorkflowId = 'dreamward/0-of-1'"))
    assert len(saved(fleet, "a")) == 3


def test_a_root_of_the_local_queue_becomes_a_shard_in_the_configured_namespace(cluster, monkeypatch):
    cluster.server.kill()
    cluster.server.wait()
    cluster.start_server("--namespace", "memories")
    Homes(cluster.folder / "root").accept(key_of("a"), [Turn("1", RULES[0])])
    cluster.environment["TEMPORAL_NAMESPACE"] = "memories"
    write(cluster.folder, {"temporal.toml": '[profile.default]\nnamespace = "memories"\n'})
    monkeypatch.setenv("TEMPORAL_CONFIG_FILE", str(cluster.folder / "temporal.toml"))
    cluster.worker()
    fleet = cluster.fleet()
    until(lambda: saved(fleet, "a") == ["always use tabs."])
    assert cluster.workflows("") == []

    monkeypatch.setenv("TEMPORAL_NAMESPACE", "misspelt")
    outcome = run_cli("worker", "--temporal", cluster.address, "--root", cluster.folder / "other")
    assert (outcome.code, "misspelt is not found" in outcome.err) == (1, True)


def test_a_newer_format_on_the_server_is_refused_and_left_there(cluster, scribe):
    from dreamward.jobs.fleet.layout import FLEET, Shard
    from dreamward.jobs.fleet.outbox import send
    from dreamward.jobs.fleet.workflows import Parcel

    async def upgrade(client):
        await client.get_workflow_handle(FLEET).terminate()
        await client.start_workflow("dreamward.notice", id=FLEET, task_queue="none", memo={"shards": 1, "format": 2})

    worker = cluster.worker(settings=scribe.SETTINGS)
    parcel = Parcel(key_of("a"), [{"said": "in a later way"}], format=2)
    cluster.ask(lambda client: send(client, Shard(0, 1), parcel))
    cluster.expect(worker, "format 2")
    waiting = cluster.ask(lambda client: client.get_workflow_handle(Shard(0, 1).folder(parcel.key)).describe())
    assert (waiting.status.name, (cluster.folder / "root" / "users").exists()) == ("RUNNING", False)

    cluster.ask(upgrade)
    with pytest.raises(DreamwardError, match="Upgrade dreamward"):
        Memories(cluster.fleet()).of("a").topics_sync()
    later = cluster.worker("0/1", "other", ready=False)
    assert (later.wait(), "format 2" in cluster.output(later)) == (1, True)
