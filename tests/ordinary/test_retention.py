"""Old history goes, and what later work rests on stays."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from dreamward.jobs.queue import Queue, SetAside
from dreamward.memory.cards.captured import Captured, Message
from dreamward.memory.review.holds import dropped_lately
from dreamward.memory.run import Change, Run
from dreamward.memory.store import Memory
from support.world import RULE, topic, tree, write

DAY = 24 * 3600


def sql(world, statement, *values):
    (file,) = world.home.glob("state/*/ledger.db")
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement, values).fetchall()


def pass_days(world, days):
    sql(world, "UPDATE runs SET settled = settled - ?", days * DAY)
    for file in world.home.glob("state/*/*"):
        os.utime(file, (then := file.stat().st_mtime - days * DAY, then))


def work(world):
    """A run that changes nothing."""
    return world.json("extract", world.transcript("thanks"))["id"]


def logged(world):
    return {run["id"] for run in world.json("log")}


@pytest.mark.parametrize(("setting", "days", "is_kept"), [
    ("", 89, True), ("", 91, False), ("history.days = 7", 8, False), ("history.days = 1000", 900, True),
])  # fmt: skip
def test_a_run_and_its_copies_last_as_long_as_the_setting_says(world, setting, days, is_kept):
    world.settings(setting)
    write(world.memory, {"old.md": topic("The vault code is zebra-quartz.")})
    run = world.json("forget", "old.md")["id"]
    pass_days(world, days)
    before = tree(world.memory)
    work(world)
    assert tree(world.memory) == before
    assert (run in logged(world)) == (b"zebra-quartz" in world.state_bytes()) == is_kept
    assert world.cli("undo", run).code == (0 if is_kept else 2)


def test_a_repository_cannot_shorten_it(world):
    write(world.project, {".dreamward.toml": "history.days = 7"})
    run = work(world)
    pass_days(world, 30)
    work(world)
    assert run in logged(world)


def test_only_the_days_first_run_clears_and_reading_never_does(world):
    old = work(world)
    sql(world, "UPDATE runs SET settled = 0")
    work(world)
    assert old in logged(world)
    pass_days(world, 1.1)
    world.json("status")
    assert old in logged(world)
    work(world)
    assert old not in logged(world)


def test_handled_turns_stay_handled(world):
    log = world.transcript(RULE)
    world.json("forget", world.json("extract", log)["changes"][0]["path"])
    pass_days(world, 100)
    work(world)
    assert world.json("extract", log)["status"] == "skipped"
    assert not world.topics()


def test_why_outlives_expiry_through_merges_before_and_after_it(world):
    run = world.json("extract", world.transcript(RULE))
    path = run["changes"][0]["path"]
    quotes = world.json("why", path)
    assert quotes
    for heir in ("bb.md", "a.md", "a.md"):
        if heir != path:
            write(world.memory, {heir: world.text(path), "MEMORY.md": f"- [Heir]({heir})\n"})
            assert {"path": path, "op": "delete"} in world.json("dream")["changes"]
        pass_days(world, 100)
        work(world)
        path = heir
        assert world.json("why", path) == quotes
    assert sql(world, "SELECT * FROM changes") == []
    assert run["id"] in world.cli("why", path).out
    assert "expired" in world.cli("show", run["id"]).out
    assert "expired" in world.json("undo", run["id"], code=1)["reason"]
    assert world.json("status")["failed"] == 0


@pytest.mark.parametrize("purging", [[], ["--purge"]])
def test_the_quote_goes_with_its_memory(world, purging):
    path = world.json("extract", world.transcript(RULE))["changes"][0]["path"]
    pass_days(world, 100)
    work(world)
    world.json("forget", *purging, path)
    if not purging:
        pass_days(world, 100)
        work(world)
    assert b"pnpm in this repo" not in world.state_bytes()


def test_undoing_a_recent_deletion_brings_back_an_old_quote(world):
    path = world.json("extract", world.transcript(RULE))["changes"][0]["path"]
    quotes = world.json("why", path)
    pass_days(world, 80)
    deletion = world.json("forget", path)["id"]
    pass_days(world, 20)
    work(world)
    world.json("undo", deletion)
    assert world.json("why", path) == quotes


def test_a_recent_undo_of_an_old_run_can_be_undone(world):
    saved = world.json("remember", RULE)["id"]
    pass_days(world, 80)
    undo = world.json("undo", saved)["id"]
    pass_days(world, 20)
    work(world)
    assert world.json("undo", undo)["status"] == "committed"
    assert world.topics()


def test_held_runs_stay_and_what_was_turned_down_is_not_proposed_again(world):
    world.settings("review.hold_all = true")
    write(world.memory, {"a.md": topic("Same."), "b.md": topic("Same."), "MEMORY.md": "- [A](a.md)\n- [B](b.md)\n"})
    world.json("reject", world.json("dream")["id"])
    held = world.json("extract", world.transcript(RULE))["id"]
    pass_days(world, 400)
    work(world)
    assert world.json("dream")["status"] == "unchanged"
    assert world.json("approve", held)["status"] == "committed"


def test_the_drop_budget_is_not_reset(world):
    world.settings("history.days = 7")
    with Memory(world.memory) as memory:
        memory.ledger.save(Run("dream", status="committed", dropped=["a", "b"], changes=[Change("a.md", "a b", None)]))
        pass_days(world, 6.9)
        work(world)
        assert dropped_lately(memory.ledger) == 2


def test_steady_work_leaves_a_steady_state(world):
    sizes = []
    with Memory(world.memory) as memory:
        for quarter in range(3):
            with memory.ledger.transaction():
                for number in range(100):
                    memory.ledger.save(Run("x", status="committed", changes=[Change("MEMORY.md", "a" * 9000, "b")]))
                    memory.ledger.mark_handled("dream", [f"{quarter}-{number}"])
                    memory.ledger.mark_handled("said", [f"{quarter}-{number} 1.0"])
            pass_days(world, 91)
            work(world)
            sizes.append(memory.ledger.file.stat().st_size)
    assert max(sizes) < 100_000
    assert sql(world, "SELECT DISTINCT cursor FROM handled") == [("extract",)]


def test_turns_that_wait_in_vain_go_too(world):
    names = ("1-old.aside", "2-old.damaged", "3-old.turn", "4-new.aside")
    write(inbox := world.home / "state/inbox", dict.fromkeys(names, "{}"))
    for name in names[:3]:
        os.utime(inbox / name, (0, 0))
    with Captured() as captured:
        times = {"old": (0, ""), "held": (0, "abc"), "new": (time.time(), "")}
        captured.add("c", [Message(n, "work", "person", "", at, n, run=run) for n, (at, run) in times.items()])
        work(world)
        assert [message.text for message in captured.messages()] == ["held", "new"]
        assert captured.known("c", again=False) == set(times)
    assert sorted(tree(inbox)) == list(names[2:])


def test_a_conversation_keeps_the_history_of_its_switches(world):
    folder = world.home / "conversations" / "one"
    folder.mkdir(parents=True)
    world.where[-1] = str(folder)
    run = world.json("remember", RULE)["id"]
    pass_days(world, 400)
    world.json("remember", "Deploy on Mondays.")
    assert run in logged(world)


def test_jobs_and_set_aside_batches_go_once_they_are_old_and_their_log_is_gone(world):
    there, gone = str(world.transcript("hello")), str(world.root / "gone.jsonl")
    with Queue() as queue:
        for log in (there, gone):
            with queue.editing("root", log) as job:
                job.state, job.heard = "paused", time.time() - 100 * DAY
            queue.set_aside("root", SetAside(log, log, ["turn"], "why"))
        queue.prune()
        write(world.root, {"gone.jsonl": "back"})
        assert [job.log for job in queue.open()] == [batch.log for batch in queue.aside("root", set())] == [there]
