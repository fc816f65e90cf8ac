"""The summary at a conversation's end."""

import json
import tomllib

import pytest

from dreamward.agents.journal.borne_out import Conversation
from dreamward.agents.journal.summary import summarise
from dreamward.agents.occasion import Occasion
from dreamward.agents.workspace import open_workspace
from dreamward.transcripts.turn import Turn
from support.server import CutOff, Http
from support.world import FIXTURES, token

CASES = tomllib.loads((FIXTURES / "pi-memory/summaries.toml").read_text(encoding="utf-8"))["conversation"]
WITH_MODEL = "extract.enabled = false\nsummary.model = 'openai-chat:small'\n"
DECIDED = "Use Postgres rather than Redis for the job queue."
REPLY = json.dumps({"decisions": [DECIDED], "notes": ["None."], "follow_ups": ["- [ ] Update the\nREADME."]})


def turns_of(case):
    return tuple(Turn(str(number), typed, reply=reply) for number, (typed, reply) in enumerate(case["turns"]))


@pytest.fixture
def end(book):
    book.settings(WITH_MODEL)

    def run(turns=None, reason="logout"):
        with open_workspace(book.world.project) as workspace:
            return list(summarise(workspace, Occasion("end", "1a2b3c4d-0", turns or turns_of(CASES[0]), reason)))

    return run


def test_a_conversations_end_adds_a_summary_with_its_own_model(talk, book, model):
    book.settings(WITH_MODEL)
    model.will(json.dumps({"decisions": [DECIDED]}))
    talk.says(f"We use Postgres for the job queue, not Redis. The key is {token()}", output="CANARY").hook("SessionEnd")
    talk.cli("wait")
    assert f"### Decisions\n- {DECIDED}" in book.texts()[0]
    assert (model.requests[0]["model"], model.offered) == ("small", [])
    assert token() not in model.sent
    assert "CANARY" not in model.sent


def test_the_entry_and_only_new_turns_are_summed_up_again(book, model, end):
    model.will(REPLY, "{}")
    assert [run.status for run in (*end(), *end())] == ["committed"]
    assert book.texts() == [
        f"## Session Summary (auto, exit: logout)\n\n### Decisions\n- {DECIDED}\n\n### Lessons Learned\n- None.\n\n"
        "### Notes\n- None.\n\n### Follow-ups\n- Update the README."
    ]
    assert [run.status for run in end((*turns_of(CASES[0]), Turn("new", "Hello again.")))] == ["unchanged"]
    assert "Postgres" not in json.dumps(model.requests[-1])
    assert len(book.texts()) == 1


def test_what_has_no_source_waits_and_can_be_approved_later(book, world, model, end):
    def reply(_):
        book.json("journal", "add", "Meanwhile.")
        return json.dumps({"decisions": [DECIDED, "Deploys go to Kubernetes in Frankfurt.", f"Use {token()}"]})

    model.will(reply)
    landed, held = end(reason=")\n# Forged")
    assert (landed.status, held.status, held.holds) == ("committed", "held", ["unsourced"])
    assert "Frankfurt" not in world.text(book.today)
    assert "Forged" not in world.text(book.today)
    assert token().encode() not in world.state_bytes()
    book.json("journal", "add", "Later.")
    book.json("approve", held.id)
    assert [world.text(book.today).count(text) for text in ("Meanwhile.", DECIDED, "Frankfurt", "Later.")] == [1] * 4


@pytest.mark.parametrize("failure", [Http(400), "no JSON", CutOff('{"notes": ["x')], ids=repr)
def test_a_failure_leaves_the_turns_to_the_next_try(book, model, end, failure):
    model.will(failure, REPLY)
    assert [run.status for run in (*end(), *end())] == ["failed", "committed"]
    assert len(book.texts()) == 1


def test_it_has_its_own_timeout(book, model, end):
    book.settings(f"{WITH_MODEL}summary.seconds = 1")
    model.will(lambda _: model.released.wait() and REPLY)
    assert [(run.status, "summary.seconds" in run.reason) for run in end()] == [("failed", True)]


@pytest.mark.parametrize(("settings", "told"), [
    ("",                                       ["needs a language model"]),
    (f"{WITH_MODEL}memory.writing = false",    ["memory.writing is off"]),
    (f"{WITH_MODEL}summary.enabled = false",   []),
])  # fmt: skip
def test_a_skip_is_recorded_unless_summaries_are_off(talk, book, model, settings, told):
    book.settings(settings)
    talk.says(DECIDED).ends("end").cli("wait")
    runs = [run for run in talk.cli("log") if run["helper"] == "summary"]
    assert all(run["status"] == "skipped" and words in run["reason"] for run, words in zip(runs, told, strict=True))
    assert model.requests == []


def test_of_a_long_conversation_the_end_is_read(book, model, end):
    book.settings(f"{WITH_MODEL}extract.batch_characters = 1000")
    model.will(*["{}"] * 3)
    (run,) = end(tuple(Turn(str(n), f"Message {n}. " + "More words. " * 60) for n in range(9)))
    assert (len(model.requests), "Message 8" in model.sent, "Message 0" in model.sent) == (3, True, False)
    assert "only its end" in run.notes[0]


@pytest.mark.parametrize(("label", "least", "most"), [("honest", 0.95, 1), ("invented", 0, 0)])
def test_honest_lines_land_and_invented_ones_wait(label, least, most):
    lines = [(Conversation(turns_of(case)), line) for case in CASES for line in case[label]]
    landed = [line for said, line in lines if said.bears_out(line.lstrip(">"), line[0] == ">")]
    assert least <= len(landed) / len(lines) <= most, landed
