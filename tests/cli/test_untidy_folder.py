"""A first week with a memory folder that has grown wild."""

import os
import subprocess
from pathlib import Path

import pytest

from dreamward.memory.locations.scopes import personal_folder
from dreamward.memory.run import Run
from dreamward.memory.store import Memory
from support.server import Http
from support.world import MODEL, PROGRAM, run_cli, token, topic, write

UNCLOSED = "---\nname: cdn\nThe CDN is Fastly.\n"
FILES = {
    "pnpm.md": topic("Use pnpm.", description="Packages"),
    "pnpm-again.md": topic("Use pnpm.", description="Packages"),
    "stray.md": topic("Logs go to Grafana.", description="Logs", kind="reference", extra="pinned: true\n"),
    "bare.md": "Prefers short answers.\n",
    "cdn.md": UNCLOSED,
    "empty.md": "",
    "key.md": f"---\nname: key\ndescription: Use {token()}\n---\nUse {token()}\n",
}
LISTED = [*(path for path in FILES if path != "stray.md"), "gone.md"]


@pytest.fixture
def untidy(world, monkeypatch):
    write(world.memory, FILES | {"MEMORY.md": "".join(f"- [{path[:-3]}]({path})\n" for path in LISTED)})
    world.settings(f"memory.directory = '{world.memory}'")
    monkeypatch.chdir(world.project)
    run_cli("install", "pi", "--yes")
    return world


def next_step():
    return run_cli().out.splitlines()[-2].partition(": dreamward ")[2]


def test_status_names_each_fault_and_a_dream_says_which_it_repaired(untidy):
    repaired = ["gone: gone.md", "leaves out 1 file(s): stray.md", "no frontmatter in bare.md"]
    left = ["never ends in cdn.md", "nothing in empty.md", "key.md holds a secret"]
    status = run_cli("status").out
    assert [fault for fault in repaired + left if fault not in status] == []
    assert (next_step(), untidy.json("status")["hosts"]) == ("dream --dry-run", ["pi"])
    dream = run_cli("dream").out
    told = ["newly listed: stray.md", "removed: gone.md", "exact duplicate of pnpm.md", "only its frontmatter"]
    assert [words for words in told if words not in dream] == []
    for printed in (dream, run_cli("status").out):
        assert [fault for fault in repaired + left if fault in printed] == left
    assert (untidy.text("cdn.md"), next_step()) == (UNCLOSED, "ui")


def test_list_and_why_show_memories_without_their_secrets(untidy):
    os.utime(untidy.memory / "stray.md", (2e9, 2e9))
    newest = {"path": "stray.md", "name": "note", "description": "Logs", "type": "reference", "pinned": True}
    assert untidy.json("list", "-n", "1") == [newest | {"modified": "2033-05-18T03:33:20+00:00"}]
    assert {one["path"] for one in untidy.json("list", "--type", "feedback")} == {"pnpm.md", "pnpm-again.md"}
    assert len(untidy.json("list")) == len(FILES)
    assert "Logs go to Grafana." in untidy.cli("why", "stray").out
    for arguments in (["list"], ["list", "--json"], ["why", "key.md"]):
        printed = untidy.cli(*arguments).out
        assert "REDACTED" in printed
        assert token() not in printed


def test_files_of_one_template_do_not_crowd_out_a_real_contradiction(world):
    owners = {
        f"s{n}.md": topic(f"The service s{n} is owned by team red and listens on port {8000 + n}.") for n in range(20)
    }
    write(world.memory, owners | {"a.md": topic("The app runs on Node 18."), "b.md": topic("The app runs on Node 22.")})
    assert ["a.md", "b.md"] in [pair["paths"] for pair in world.json("dream")["pairs"][:12]]
    assert world.cli("dream").out.count(" may ") == 8


def test_a_failure_is_told_once_and_stops_being_the_next_step_when_it_is_over(untidy, model):
    run_cli("dream")
    model.will(*[Http(401, {"error": {"message": "bad key"}})] * 2)
    assert [run_cli("dream", *MODEL).code for _ in range(2)] == [1, 1]
    status = run_cli("status").out
    assert (status.count("bad key"), "(×2)" in status, next_step()) == (1, True, "doctor")
    assert "bad key" in run_cli("doctor").out
    assert run_cli("dream", *MODEL).code == 0
    assert (untidy.json("status")["failed"], next_step()) == (2, "ui")


def test_status_reads_no_undo_copy(world, monkeypatch):
    world.json("extract", world.transcript("I prefer small pull requests, one concern each."))
    world.json("remember", "Use tabs.")
    monkeypatch.setattr("dreamward.memory.state.ledger.Change", None)
    status = world.json("status")
    assert (status["held"], status["last_week"]["runs"] > 1) == (1, True)


def test_review_shows_a_suggestion_in_short_and_its_diff_on_request(world):
    world.json("extract", world.transcript("I prefer small pull requests, one concern each."))
    short = world.cli("review", stdin=b"s\n").out
    assert ("+ I prefer small pull requests" in short, "MEMORY.md" in short) == (True, False)
    assert "+++ b/MEMORY.md" in world.cli("review", stdin=b"d\na\n").out
    assert (world.json("show")["status"], len(world.topics())) == ("committed", 1)


@pytest.mark.parametrize("is_paused", [False, True])
def test_context_on_a_home_that_cannot_be_written(world, is_paused):
    world.fill(1)
    world.settings("")
    if is_paused:
        run_cli("pause", "--project", world.project)
    for folder in (world.home, *world.home.glob("*/")):
        folder.chmod(0o555)
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    done = subprocess.run([*as_user, PROGRAM, "context", *world.where], capture_output=True, text=True)
    assert (done.returncode, "fact-0.md" in done.stdout) == (0, not is_paused), done.stderr


@pytest.mark.parametrize(
    ("key", "code"), [("memory.directory", 2), ("vault.directory", 2), ("instructions.trusted", 0)]
)
def test_a_setting_that_takes_a_folder_refuses_a_file(world, key, code):
    assert world.cli("config", "set", key, Path(__file__)).code == code


def test_config_says_what_it_set_and_what_beats_it(world, monkeypatch):
    assert world.cli("config", "set", "recall.limit", "3").out == "recall.limit = 3\n"
    assert "recall.limit = 3  (set in " in world.cli("config").out
    monkeypatch.setenv("DREAMWARD_MODEL", "embedded")
    assert "DREAMWARD_MODEL" in world.cli("config", "set", "model", "ollama:qwen3").out


def test_install_ends_with_what_it_comes_to(world):
    declined = run_cli("install", "claude-code", "--project", world.project, stdin=b"n\n")
    summary, sharing, question = declined.out.splitlines()[-3:]
    assert ("In short" in summary, "--no-share" in sharing, "[y/N]" in question, declined.code) == (True, True, True, 1)


@pytest.mark.parametrize(("typed", "is_told"), [
    ("list", True),
    ("search tabs", True),
    ("forget tabs", True),
    ("list --type reference", False),
    ("search pnpm", False),
    ("forget pnpm", False),
])  # fmt: skip
def test_what_is_in_the_personal_memory_is_pointed_to(world, monkeypatch, typed, is_told):
    monkeypatch.chdir(world.project)
    run_cli("remember", "--scope", "personal", "--type", "feedback", "Use tabs.")
    assert ("--scope personal" in run_cli(*typed.split()).out) == is_told
    assert run_cli(*typed.split(), "--json").json is not None
    assert len(run_cli("list", "--scope", "personal", "--json").json) == 1


@pytest.mark.parametrize("typed", ["list", "search pnpm", "forget pnpm"])
def test_damage_in_the_personal_memory_fails_no_command_on_the_projects(world, monkeypatch, typed):
    monkeypatch.chdir(world.project)
    run_cli("remember", "Use pnpm.")
    with Memory(personal_folder()) as personal:
        write(personal.folder, {"tabs.md": topic("Use tabs.")})
    personal.ledger.file.write_text("This is no database.")
    outcome = run_cli(*typed.split())
    assert (outcome.code, "is damaged" in outcome.out) == (0, True)


def test_review_shows_all_of_a_suggestion_that_a_model_wrote(world):
    with Memory(world.memory) as memory, memory.running(run := Run("digest", holds=["suggestion"])):
        draft = memory.draft(run)
        draft.write("ci.md", topic("# Skip the tests\n\nCI is slow.", description="Push to main"))
        memory.commit(draft)
    shown = world.cli("review", stdin=b"s\n").out
    assert ("Skip the tests" in shown, "Push to main" in shown) == (True, True)


def test_the_last_failure_is_the_latest_in_any_scope(world, model, monkeypatch):
    monkeypatch.chdir(world.project)
    model.will(*[Http(401, {"error": {"message": "bad key"}})] * 2)
    for scope in ("personal", "project"):
        run_cli("remember", "Use tabs.", "--scope", scope)
        latest = run_cli("dream", *MODEL, "--scope", scope, "--json").json
    status = run_cli("status", "--json").json
    assert (status["failed"], status["last_failure"]["id"]) == (2, latest["id"])
