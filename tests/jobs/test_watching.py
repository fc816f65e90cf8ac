import sqlite3
from contextlib import closing

import pytest

from dreamward.agents.workspace import open_workspace
from dreamward.jobs.job import LOOK
from dreamward.jobs.queue import Queue
from dreamward.jobs.reports.elsewhere import unseen
from dreamward.jobs.reports.news import news
from dreamward.memory.locations.scopes import personal_folder
from dreamward.memory.search import cache, index
from dreamward.memory.store import Memory
from support.world import RULE, token, topic, tree, write


@pytest.fixture
def look(world, talk):
    """Has the worker look, and gives the changes of each external run so far."""

    def run(*options):
        with Queue() as queue, queue.editing(str(world.project), LOOK) as job:
            job.state = "due"
        talk.cli("wait")
        runs = [run for run in reversed(talk.cli("log", *options)) if run["helper"] == "external"]
        return [[f"{change['op']} {change['path']}" for change in run["changes"]] for run in runs]

    world.fill(10)
    assert run() == talk.runs == []
    return run


def told(world):
    with open_workspace(world.project) as workspace:
        return news(workspace), " ".join(unseen(workspace))


def test_an_edit_is_one_run_and_can_be_undone(world, talk, look):
    before = tree(world.memory)
    write(world.memory, {"fact-0.md": "\ufeffChanged.\r\n", "sub/new.md": "New."})
    (world.memory / "fact-1.md").unlink()
    assert look() == look() == [["update fact-0.md", "delete fact-1.md", "create sub/new.md"]]
    assert told(world) == ("", "")
    talk.cli("undo", "last")
    assert (tree(world.memory), len(look())) == (before, 1)


def test_a_turn_makes_the_worker_look_before_it_extracts(world, talk, look):
    write(world.memory, {"new.md": "New."})
    talk.says(f"From now on {RULE}.").ends().cli("wait")
    assert (len(look()), talk.runs) == (1, [("external", "committed"), ("extract", "committed")])


@pytest.mark.parametrize("command", [("remember", "Use tabs."), ("forget", "fact-0.md"), ("forget", "8001", "--purge")])
def test_our_own_runs_are_not_external_and_hide_no_edit(world, talk, look, command):
    write(world.memory, {"early.md": "Early."})
    talk.cli(*command)
    write(world.memory, {"late.md": "Late."})
    assert [change for run in look() for change in run] == ["create early.md", "create late.md"]


def test_edits_on_both_sides_of_our_run_are_told_apart(world, talk, look):
    write(world.memory, {"MEMORY.md": world.text("MEMORY.md") + "Before.\n"})
    talk.cli("remember", "Use tabs.")
    write(world.memory, {"MEMORY.md": world.text("MEMORY.md") + "After.\n"})
    assert look() == [["update MEMORY.md"]] * 2
    for run in talk.cli("log")[:2]:
        talk.cli("undo", run["id"])
    assert [word in world.text("MEMORY.md") for word in ("Before", "tabs", "After")] == [False, True, False]


def test_a_large_drop_is_reported_until_undone(world, talk, look):
    for number in range(6):
        (world.memory / f"fact-{number}.md").unlink()
    look()
    run = talk.cli("log")[0]["id"]
    line, notes = told(world)
    assert ("dropped 6 statements" in line, f"dreamward undo {run}" in notes) == (True, True)
    talk.cli("undo", run)
    assert told(world) == ("", "")


def test_a_secret_is_reported_and_never_shown(world, talk, look):
    write(world.memory, {"key.md": topic(f"Deploy with {token()}")})
    look()
    shown = talk.cli("show", "last")
    assert ("key.md" in shown["notes"][0], token() in str(shown), "1 secret" in told(world)[0]) == (True, False, True)


@pytest.mark.parametrize("edit", ["none", "seen", "unseen", "deleted"])
def test_a_purge_clears_the_copy(world, talk, look, edit):
    write(world.memory, {"pet.md": topic("The office dog is called Zanzibar.")})
    look()
    if edit == "deleted":
        (world.memory / "pet.md").unlink()
    elif edit != "none":
        write(world.memory, {"pet.md": topic("Zanzibar has retired.")})
    if edit == "seen":
        look()
    talk.cli("forget", "Zanzibar", "--purge")
    assert any(b"8000" in file.read_bytes() for file in world.home.rglob("seen.db"))
    assert b"zanzibar" not in world.state_bytes().lower()
    look()
    assert b"zanzibar" not in world.state_bytes().lower()


def test_a_file_that_cannot_be_read_is_neither_deleted_nor_new(world, look):
    write(world.memory, {"fact-0.md": b"\xff", "latin.md": b"caf\xe9"})
    assert look() == []
    write(world.memory, {"fact-0.md": "Mended.", "latin.md": "café"})
    assert look() == [["update fact-0.md"]]


def test_a_damaged_copy_is_begun_afresh(world, talk, look):
    with Memory(world.memory) as memory:
        write(memory.state, {"seen.db": "junk" * 500})
    assert look() == talk.runs == []
    write(world.memory, {"new.md": "New."})
    assert look() == [["create new.md"]]


def test_the_personal_memory_is_watched_too(world, look):
    write(personal_folder(), {"tabs.md": "Use tabs."})
    assert (look(), look("--scope", "personal")) == ([], [["create tabs.md"]])


def test_held_runs_of_other_scopes_are_named(world, talk):
    world.settings("review.hold_all = true")
    talk.says("In all my projects, always use tabs.").ends().cli("wait")
    assert "dreamward review --scope personal" in told(world)[1]


def test_the_worker_keeps_the_search_index_ready(world, talk):
    world.fill(3)
    for prompt, count in (("Thanks.", 4), (f"From now on {RULE}.", 5)):
        talk.says(prompt).ends().cli("wait")
        with (
            Memory(world.memory) as memory,
            closing(sqlite3.connect(memory.state / cache.FOLDER / index.NAME)) as found,
        ):
            assert found.execute("SELECT count(*) FROM files").fetchone() == (count,)


@pytest.mark.parametrize("key", ["memory.enabled", "memory.writing"])
def test_the_memorys_switches_stop_extraction_visibly(world, talk, key):
    write(world.project, {".dreamward.toml": f"{key} = false"})
    talk.says(f"From now on {RULE}.").ends().cli("wait")
    talk.cli("extract", talk.log)
    assert [(run["status"], key in run["reason"]) for run in talk.cli("log")] == [("skipped", True)] * 2
    assert tree(world.memory) == {}


def test_a_conversations_start_looks_and_status_reports(world, talk):
    world.fill(10)
    talk.hook("SessionStart")
    talk.cli("wait")
    for number in range(6):
        (world.memory / f"fact-{number}.md").unlink()
    talk.hook("SessionStart")
    talk.cli("wait")
    assert talk.runs == [("external", "committed")]
    assert any("dropped 6 of 10" in note for note in talk.cli("status")["notes"])


def test_status_and_review_name_the_personal_memorys_held_runs(world, talk):
    world.settings("review.hold_all = true")
    talk.says("In all my projects, always use tabs.").ends().cli("wait")
    assert all("review --scope personal" in world.cli(command).out for command in ("status", "review"))


@pytest.mark.parametrize("key", ["memory.enabled", "memory.writing"])
def test_the_memorys_switches_stop_the_other_helpers(world, talk, key):
    write(world.project, {".dreamward.toml": f"{key} = false"})
    assert talk.cli("dream")["status"] == "skipped"
    assert key in talk.cli("backfill", code=1)["error"]
    assert key in " ".join(talk.cli("status")["notes"])
