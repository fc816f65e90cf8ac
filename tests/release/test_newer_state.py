"""A database that a newer release wrote is refused at every door, with the cause and the remedy, and left as it is."""

import json
import sqlite3
from contextlib import closing, suppress

import pytest

import dreamward
from dreamward.jobs import spool
from dreamward.memory.locations.project import Location
from dreamward.memory.run import Run
from dreamward.memory.state.database import FORMAT
from dreamward.memory.store import Memory
from dreamward.settings.errors import DreamwardError
from support.browser import Client, serving
from support.hook import call_hook, until, workers_in
from support.world import MODEL, RULE, run_cli, tree

REFUSAL = (
    f"was written by a newer dreamward (format {FORMAT + 1}; this one reads up to {FORMAT}), and is left as it is."
    " Upgrade dreamward here."
)
SAID = f"From now on {RULE}."


def from_the_future(files):
    """With tables and a journal mode that this release does not know. Returns what must stay as it is."""
    assert files
    for file in files:
        with closing(sqlite3.connect(file)) as database:
            for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                database.execute(f"ALTER TABLE {table} RENAME TO new_{table}")
            database.executescript(f"PRAGMA user_version = {FORMAT + 1}; PRAGMA journal_mode = WAL;")
    return as_they_are(files)


def as_they_are(files):
    """With whatever lies beside them under their name, such as a journal or a copy that was set aside."""
    return {other: other.read_bytes() for file in files for other in file.parent.glob(f"{file.stem}.db*")}


def commands(restored):
    extract = ("extract", restored.log("queued"), *MODEL)
    outcomes = [run_cli(*words, "--project", restored.project) for words in (["status"], extract, ["forget", "pnpm"])]
    assert {outcome.code for outcome in outcomes} <= {0, 1}
    return " ".join(outcome.out + outcome.err for outcome in outcomes)


def hook(restored):
    payload = {"cwd": str(restored.project), "session_id": "new", "hook_event_name": "SessionStart"}
    answer = call_hook(payload)
    until(lambda: not workers_in(restored.project))
    return json.dumps(answer)


def worker(restored):
    log = restored.log("queued")
    event = {"kind": "turn", "conversation": "queued", "log": str(log), "size": log.stat().st_size}
    spool.drop(str(restored.project), event | {"environment": {"DREAMWARD_MODEL": MODEL[1]}})
    outcomes = [run_cli("worker"), run_cli("wait")]
    return " ".join(outcome.out + outcome.err for outcome in outcomes)


def page(restored):
    with serving(restored.project, Location(restored.memory, "named")) as server:
        return Client(server.link).get().text


def library(restored):
    try:
        return dreamward.Memory.of_project(restored.project, model=MODEL[1]).extract_sync(SAID).reason
    except DreamwardError as error:
        return str(error)


@pytest.mark.parametrize(("name", "doors"), [
    ("*/ledger.db", [commands, hook, worker, page, library]),
    ("*/seen.db",   [commands]),
    ("projects.db", [commands, hook, worker, page, library]),
    ("jobs.db",     [commands, hook, worker, page]),
    ("spend.db",    [commands, worker, page, library]),
    ("pauses.db",   [commands, hook, worker, page, library]),
    ("contexts.db", [commands, worker, page]),
])  # fmt: skip
def test_each_door_that_needs_a_newer_database_says_so_and_none_touches_it(restored, model, monkeypatch, name, doors):
    monkeypatch.setattr("dreamward.jobs.waiting.GRACE_SECONDS", 0)
    with (restored.home / "settings.toml").open("a") as settings:
        settings.write(f"[memory]\ndirectory = '{restored.memory}'\n")
    files = sorted(restored.home.glob(f"state/{name}"))
    before = from_the_future(files)
    told = {door: " ".join(door(restored).split()) for door in (commands, hook, worker, page, library)}
    assert as_they_are(files) == before
    assert [door for door, text in told.items() if REFUSAL in text] == doors


@pytest.mark.parametrize("name", ["memory/ledger.db", "spend.db"])
def test_an_end_users_newer_home_keeps_its_waiting_turn(restored, model, name):
    (home,) = restored.root.glob("library/users/*/*")
    before = from_the_future([home / "state" / name])
    memories, turns = tree(home / "memory"), list(home.glob("state/inbox/*.turn"))
    application = dreamward.Memories(restored.root / "library", model=MODEL[1])
    for _ in range(4):  # three strikes would set the turn aside
        with suppress(DreamwardError):
            assert not application.drain_sync()
    try:
        said = application.of("user-1").extract_sync(SAID).reason
    except DreamwardError as error:
        said = str(error)
    assert REFUSAL in said
    assert as_they_are([home / "state" / name]) == before
    assert (tree(home / "memory"), list(home.glob("state/inbox/*.turn"))) == (memories, turns)


def test_a_run_that_began_before_the_upgrade_writes_nothing_after_it(world):
    with Memory(world.memory) as memory:
        with closing(sqlite3.connect(memory.ledger.file)) as database:
            database.execute(f"PRAGMA user_version = {FORMAT + 1}")
        before = as_they_are([memory.ledger.file])
        with pytest.raises(DreamwardError, match="newer dreamward"):
            memory.settle(Run("dream"), "unchanged", "")
        assert as_they_are([memory.ledger.file]) == before
