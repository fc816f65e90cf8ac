"""What each release stored must open for ever. docs/state.md says what to do when one of these fails."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import dreamward
from dreamward.agents.models.spend import Spend
from dreamward.jobs.queue import Queue
from dreamward.memory.commit.intent import Intent
from dreamward.memory.run import Change, Run
from dreamward.memory.state.database import FORMAT
from support.world import FIXTURES, ROOT, topic, tree, write


def test_the_history_is_all_there(restored):
    runs = [(run["helper"], run["status"]) for run in reversed(restored.in_place("log"))]
    assert [run for run in runs if run[1] not in ("unchanged", "skipped")] == [
        *[("extract", "committed")] * 3,
        ("dream", "committed"),
        *(("extract", "committed"), ("undo", "committed")),
        *(("extract", "held"), ("extract", "rejected"), ("extract", "held")),
    ]
    dream = restored.in_place("show", restored.runs["dream"])
    changes = {change["path"]: change["op"] for change in dream["changes"]}
    assert changes == {"deploys.md": "update", "freeze.md": "delete", "MEMORY.md": "update"}
    assert dream["denied"] == [{"tool": "shell", "rule": "shell.program"}]
    assert dream["usage"] == {"requests": 3, "input_tokens": 300, "output_tokens": 30}
    quotes = [found["quote"] for found in restored.in_place("why", "deploys.md")]
    assert quotes == ["We deploy on Tuesdays.", "Nothing is deployed in December."]
    assert restored.in_place("search", "pnpm")[0]["path"] == "always-use-pnpm-repo-never.md"


def test_a_run_is_undone_and_only_once(restored):
    restored.in_place("undo", restored.runs["dream"])
    assert "December" in (restored.memory / "freeze.md").read_text()
    assert "December" not in (restored.memory / "deploys.md").read_text()
    assert "(freeze.md)" in (restored.memory / "MEMORY.md").read_text(encoding="utf-8")
    assert "already" in restored.in_place("undo", restored.runs["undone"], code=1)["reason"]


@pytest.mark.parametrize(("run", "text"), [("held", "stage.example.test"), ("suggestion", "short names")])
def test_what_waited_can_be_approved(restored, run, text):
    assert restored.in_place("approve", restored.runs[run])["status"] == "committed"
    assert any(text in file.read_text(encoding="utf-8").lower() for file in restored.memory.iterdir())


@pytest.mark.parametrize("log", ["pnpm", "deploys", "tabs", "staging", "commits"])
def test_no_turn_is_extracted_twice(restored, log):
    assert restored.in_place("extract", restored.log(log), "--no-gate")["status"] == "skipped"


def test_what_was_rejected_is_not_proposed_again(restored):
    write(restored.root, {"again.jsonl": restored.log("commits").read_text().replace('"commits', '"again')})
    assert restored.in_place("extract", restored.root / "again.jsonl")["status"] == "unchanged"


@pytest.mark.parametrize("name", ["personal", "outside", "conversation"])
def test_the_other_folders_keep_their_history(restored, name):
    folders = {"personal": "home/personal", "outside": "notes", "conversation": "home/conversations/*"}
    (folder,) = restored.root.glob(folders[name])
    for run in restored.cli("log", "--memory-dir", folder):
        if run["changes"]:
            restored.cli("undo", run["id"], "--memory-dir", folder)
    assert list(folder.rglob("*.md")) == []


def test_the_settings_and_the_spend_are_read(restored):
    assert "36500" in json.dumps(restored.cli("config", "history.days"))
    with Spend() as spend:
        assert [(day, spent.requests) for day, spent in spend.days(7).items()] == [("2026-03-10", 10)]


def test_the_moved_project_is_told_how_to_get_its_memories_and_their_history_comes_along(restored):
    assert f"dreamward bring {restored.memory}" in " ".join(restored.cli("status")["notes"])
    restored.cli("bring", restored.memory)
    assert (restored.cli("status")["held"], len(restored.cli("why", "deploys.md"))) == (2, 2)
    assert restored.cli("extract", restored.log("pnpm"))["status"] == "skipped"
    assert restored.cli("undo", restored.runs["dream"])["status"] == "committed"


def test_queued_work_of_a_project_that_is_gone_is_reported(restored):
    assert f"{restored.old_root}/shop" in json.dumps(restored.cli("wait", code=1))


def test_queued_work_is_done_and_a_pause_holds(restored):
    """These records name their project and log by path, so here alone the paths are put right."""
    paths = restored.old_root, restored.root.as_posix()
    (restored.root / "private").mkdir()
    for event in restored.home.glob("state/spool/*"):
        event.write_text(event.read_text().replace(*paths))
    for file, table, blobs in (("jobs.db", "jobs", ("root", "log")), ("pauses.db", "pauses", ("scope",))):
        with closing(sqlite3.connect(restored.home / "state" / file)) as database, database:
            for column in blobs:
                database.execute(f"UPDATE {table} SET {column} = CAST(replace({column}, ?, ?) AS BLOB)", paths)
            if table == "jobs":
                database.execute("UPDATE jobs SET record = replace(record, ?, ?)", paths)
                database.execute("UPDATE set_aside SET record = replace(record, ?, ?)", paths)
    restored.cli("wait")
    stored = b"".join(file.read_bytes() for file in restored.home.glob("projects/*/*.md"))
    assert (b"linter" in stored, b"ISO 8601" in stored, b"Bluebird" in stored) == (True, True, False)
    with Queue() as queue:
        assert [batch.turns for batch in queue.aside(f"{restored.old_root}/shop", set())] == [["aside-user-0"]]


def test_an_end_user_has_their_history_and_their_waiting_turn(restored):
    memories = dreamward.Memories(restored.root / "library", model="embedded", settings={"history.days": 36500})
    memory = memories.of("user-1")
    assert memories.drain_sync()
    assert memory.undo_sync(restored.runs["library"]).status == "committed"
    text = "".join(memory.export_sync()["memories"].values())
    assert ("sugar" in text, "aisle" in text) == (True, False)


def test_the_note_of_a_crashed_commit_is_read_and_written_as_in_format_1(world):
    """It names its folder's inode, so no fixture can hold one."""
    text = topic("Half of a commit.")
    note = [world.memory.stat().st_ino, "0a0a0a0a", "dream", [["half.md", None, text]], str(world.memory)]
    intent = Intent(world.memory, "owner")
    intent.begin(Run("dream", "0a0a0a0a", changes=[Change("half.md", None, text)]))
    assert json.loads(world.text(".dreamward-owner.begun")) == note
    assert intent.left().changes == [Change("half.md", None, text)]


def shape_of(value):
    """An empty list says nothing of its items, and 0 may stand for a float."""
    if isinstance(value, dict):
        return {f"{key}.{inner}" for key, item in value.items() for inner in shape_of(item)} or {"table"}
    if isinstance(value, list):
        return {"list", *(f"[].{inner}" for item in value for inner in shape_of(item))}
    return {{int: "number", float: "number"}.get(type(value), type(value).__name__)}


def shapes_in(root):
    """The name, schema and JSON keys of all that is stored, one fact a line."""
    shapes = set()
    for file in (file for top in ("home", "library") for file in (root / top).rglob("*")):
        if not file.is_file() or file.suffix in (".md", ".toml"):
            continue
        name = re.sub(r"\b\d{20}[-\w]+|\b[0-9a-f]{16,}\b", "*", file.relative_to(root).as_posix())
        shapes.add(name)
        records = [file.read_bytes()] if file.suffix in (".json", ".turn") else []
        if file.suffix == ".db":
            with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
                shapes.add(f"{name}: format {database.execute('PRAGMA user_version').fetchone()[0]}")
                for table, sql in database.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall():
                    shapes.add(f"{name}: {''.join(sql.split())}")
                    if "record TEXT" in sql:
                        records += [record for (record,) in database.execute(f"SELECT record FROM {table}")]
        shapes |= {f"{name}: {shape}" for record in records for shape in shape_of(json.loads(record))}
    return shapes


def test_no_stored_shape_changes_without_a_new_format(tmp_path):
    subprocess.run([sys.executable, ROOT / "tests/write_state.py", tmp_path / "work", tmp_path / "today"], check=True)
    assert shapes_in(tmp_path / "today") == shapes_in(FIXTURES / f"state-{FORMAT}")


def test_a_fixture_names_no_path_but_its_own(restored):
    stored = b"".join(data for data in tree(restored.root).values() if data is not True)
    paths = re.findall(rb"/(?:home|Users|root|tmp|var|work)/[\w.-]*", stored.replace(restored.old_root.encode(), b"#"))
    assert paths == []
