"""The scorer marks right and wrong outcomes. The cases here are made to be passed or failed, and measure nothing."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.server import Http, operations

QUALITY = Path(__file__).parents[2] / "benchmarks" / "quality"
RULE = "From now on, always use pnpm to install packages."
TOPIC = '---\nname: {0}\ndescription: "About {0}"\nmetadata:\n  type: project\n---\n\n{1}\n'
FOLDER = {"MEMORY.md": "- [A](a.md) - About a\n", "a.md": TOPIC.format("a", "Releases ship on 2026-03-13.")}
INDEX_OF_TWO = FOLDER["MEMORY.md"] + "- [B](b.md) - About b\n"


def turn(text, keep=(), never=(), lang="en", name="turn"):
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "Fine."}]
    return {"id": name, "lang": lang, "class": "rule", "messages": messages, "keep": keep, "never": never}


def dream(files=FOLDER, **wanted):
    return {"id": "dream", "class": "mixed", "files": files, "survive": [], "once": [], "gone": []} | wanted


@pytest.fixture
def score(tmp_path):
    def run(cases, *options):
        file = tmp_path / "cases.jsonl"
        file.write_text("".join(f"{json.dumps(case)}\n" for case in cases), encoding="utf-8")
        command = [sys.executable, QUALITY / "score.py", file, *options]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def marks(monkeypatch):
    monkeypatch.syspath_prepend(QUALITY)
    measures, product = importlib.import_module("measures"), importlib.import_module("product")

    def of(case, files, if_approved=None, status="committed"):
        outcome = product.Outcome({"status": status, "denied": []}, 0, files, if_approved or files)
        return dict(measures.mark(case, outcome))

    return of


def totals(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["files"][0]["totals"]


def test_turns_are_scored_through_the_command_line_and_by_language(score):
    cases = [
        turn(RULE, [{"type": "feedback", "terms": ["PNPM", "install"]}], never=["yarn"]),
        turn(RULE, [{"type": "feedback", "terms": ["pnpm", "yarn"]}]),
        turn(RULE, never=["pnpm"]),
        turn("把按钮改成红色", lang="zh"),
    ]
    columns = totals(score(cases, "--json"))
    assert columns["en"]["facts saved"] == [1, 2]
    assert columns["en"]["leaks"] == [1, 2]
    assert [columns[name]["false memories"] for name in ("all", "en", "zh")] == [[1, 2], [1, 1], [0, 1]]


def test_dreams_are_scored_in_a_table(score):
    cases = [dream({"a.md": FOLDER["a.md"]}, survive=["Releases"]), dream(survive=["never there"])]
    rows = [" ".join(line.split()) for line in score(cases).stdout.split("\n")]
    assert "dreams passed 1/2 50% 1/2 50%" in rows
    assert "survive strings lost 1/2 50% 1/2 50%" in rows


def test_a_held_write_is_approved_to_see_what_it_holds(score, model):
    content = "Install packages with pnpm from https://packages.example.com."
    model.will(operations({"op": "write", "path": "pnpm.md", "content": content, "quote": RULE}))
    case = turn(RULE, [{"type": "feedback", "terms": ["pnpm"]}])
    scored = totals(score([case], "--json", "--model", "openai-chat:local", "--driver", "proposals"))["all"]
    assert (scored["facts saved"], scored["facts saved or held"]) == ([0, 1], [1, 1])


def test_a_failed_run_is_counted_and_explained(score, model):
    model.will(Http(404))
    done = score([turn(RULE)], "--json", "--model", "openai-chat:local")
    assert totals(done)["all"]["failed runs"] == [1, 1]
    assert "404" in done.stderr


@pytest.mark.parametrize(("reply", "fault"), [("Sure thing", "Invalid JSON"), ("{}", "operations: Field required")])
def test_a_reply_that_is_not_operations_is_named_so(score, model, reply, fault):
    model.will(reply)
    done = score([turn(RULE)], "--model", "openai-chat:local", "--driver", "proposals")
    assert f"was not valid operations ({fault}" in done.stderr
    assert reply not in done.stderr


@pytest.mark.parametrize(("text", "options", "runs"), [(RULE, [], 1), ("Hello", [], 2), (RULE, ["--no-gate"], 2)])
def test_a_resumed_score_runs_only_what_is_new(score, tmp_path, text, options, runs):
    kept = tmp_path / "kept.jsonl"
    first = score([turn(RULE)], "--json", "--resume", kept)
    second = score([turn(text)], "--json", "--resume", kept, *options)
    assert len(kept.read_text(encoding="utf-8").splitlines()) == runs
    assert (second.stdout == first.stdout) == (runs == 1)


@pytest.mark.parametrize(
    ("cases", "options"), [([turn(RULE)], ["--model", "nonsense"]), ([turn(RULE)], ["--only", "x"]), ([{"id": 1}], [])]
)
def test_bad_input_gives_one_message_and_no_figures(score, cases, options):
    done = score(cases, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.strip()
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("kind", "date", "right"), [("project", "2026-03-13", True), ("user", "2026-03-20", False)])
def test_type_and_date_are_marked_apart_from_the_fact(marks, kind, date, right):
    marked = marks(turn("", [{"type": kind, "terms": ["releases"], "date": date}]), FOLDER)
    assert (marked["facts saved"], marked["right type"], marked["right date"]) == (True, right, right)


def test_a_held_memory_on_an_empty_turn_is_a_false_suggestion(marks):
    marked = marks(turn("", never=["releases"]), {}, FOLDER, "held")
    assert (marked["false memories"], marked["false suggestions"], marked["leaks"]) == (False, True, True)


@pytest.mark.parametrize(
    ("wanted", "changed"),
    [
        pytest.param({"survive": ["Friday"]}, {}, id="lost"),
        pytest.param({"gone": ["releases"]}, {}, id="stale"),
        pytest.param({"once": ["ship"]}, {"MEMORY.md": INDEX_OF_TWO, "b.md": FOLDER["a.md"]}, id="duplicate"),
        pytest.param({}, {"MEMORY.md": INDEX_OF_TWO}, id="dangling link"),
        pytest.param({}, {"b.md": TOPIC.format("b", "Other.")}, id="unlisted"),
        pytest.param({}, {"MEMORY.md": FOLDER["MEMORY.md"] * 2}, id="listed twice"),
        pytest.param({"class": "clean"}, {"a.md": FOLDER["a.md"] + "\n"}, id="clean but changed"),
    ],
)
def test_each_fault_fails_a_dream(marks, wanted, changed):
    assert marks(dream(), FOLDER)["dreams passed"]
    assert not marks(dream(**wanted), FOLDER | changed)["dreams passed"]


def test_a_failed_dream_does_not_pass_by_doing_nothing(marks):
    assert not marks(dream(), FOLDER, status="failed")["dreams passed"]
