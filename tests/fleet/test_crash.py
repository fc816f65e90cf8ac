"""Workers that die at work."""

import signal
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from dreamward.jobs.fleet.layout import Shard
from dreamward.jobs.users.homes import Homes, key_of
from support.hook import until
from support.temporal import Scribe, drained, exported, saved, tell, wishes

FAULTY = (sys.executable, Path(__file__).with_name("faulty.py"))


@pytest.mark.timeout(600)
def test_200_users_on_two_workers_of_which_one_is_killed_midway(cluster, scribe):
    users = {f"user-{number}": wishes(7000 + number) for number in range(200)}
    shards = {user: Shard.of(key_of(user), 2).number for user in users}
    doomed = {wish for user in users if shards[user] == 0 for wish in users[user]}
    answered, caught, killed = [], [], threading.Event()

    def hold_the_second_half(messages):
        if messages[0] in doomed and not killed.is_set():
            (answered if len(answered) < len(doomed) // 2 else caught).extend(messages)
            if messages[0] in caught:
                killed.wait()

    def on_disk():
        return len(list(cluster.folder.glob("root-0/users/*/*/memory/*-*.md")))

    def start(number):
        return cluster.worker(f"{number}/2", f"root-{number}", settings=Scribe.SETTINGS, ready=False)

    scribe.before = hold_the_second_half
    first, second = [cluster.expect(worker, "Serving shard") for worker in (start(0), start(1))]
    fleet = cluster.fleet()
    late = list(users)[::5]
    for worker in (first, second):  # so most users take one round, which costs far less than two
        worker.send_signal(signal.SIGSTOP)
    for turn in range(5):
        for user, texts in users.items():
            if turn < 4 or user not in late:
                tell(fleet, user, texts[turn])
    until(lambda: drained(fleet, 1))
    for worker in (first, second):
        worker.send_signal(signal.SIGCONT)
    until(lambda: caught)
    first.kill()
    assert first.wait() == -signal.SIGKILL
    assert len(doomed) // 4 < on_disk() < len(doomed) * 3 // 4  # midway, with a request in flight
    killed.set()
    for user in late:  # while the shard is down
        tell(fleet, user, users[user][4])
    start(0)
    assert drained(fleet, 500)
    until(lambda: not cluster.workflows("WorkflowType = 'dreamward.folder' AND ExecutionStatus = 'Running'"))

    exports = {user: exported(fleet, user) for user in users}
    for user, export in exports.items():
        notes = [text.splitlines()[-1] for path, text in export["memories"].items() if path != "MEMORY.md"]
        quotes = [quote for run in reversed(export["runs"]) for change in run["changes"] for quote in change["quotes"]]
        assert sorted(notes) == sorted(quotes) == sorted(users[user])
        assert export["waiting"] == []
    statuses = Counter(run["status"] for export in exports.values() for run in export["runs"])
    assert statuses["failed"] > 0  # those that the kill cut short
    assert statuses["committed"] < 1000  # turns were coalesced
    assert all(len(scribe.batches_with(wish)) > 1 for wish in caught)
    for number in (0, 1):
        homes = Homes(cluster.folder / f"root-{number}")
        assert set(homes.user_keys()) == {key_of(user) for user in users if shards[user] == number}


def test_a_job_that_is_delivered_twice_commits_once_and_a_deadly_batch_is_set_aside(cluster, scribe):
    worker = cluster.worker(settings=Scribe.SETTINGS, program=FAULTY)
    fleet, twice = cluster.fleet(), wishes("TWICE")[0]
    tell(fleet, "a", twice)
    assert drained(fleet)
    (history,) = cluster.histories("WorkflowType = 'dreamward.folder'")
    assert max(event.activity_task_started_event_attributes.attempt for event in history.events) == 2
    assert "private words" not in history.to_json() + cluster.output()
    tell(fleet, "a", twice)  # and once more by the application
    assert drained(fleet)
    assert saved(fleet, "a") == [twice]
    assert len(scribe.shown) == 1

    deadly, later = wishes("DEADLY")[0], wishes(1)[1]
    tell(fleet, "b", deadly)
    cluster.expect(worker, "set aside")
    tell(fleet, "b", later)
    assert drained(fleet)
    assert saved(fleet, "b") == [later]
    assert [turn["typed"] for turn in exported(fleet, "b")["waiting"]] == [deadly]
    assert "died three times" in exported(fleet, "b")["runs"][-1]["reason"]
