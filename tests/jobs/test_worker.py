import time
from datetime import date, timedelta

import pytest

from dreamward.agents.models import spend
from dreamward.jobs import job
from dreamward.jobs.queue import Queue
from support.hook import Talk
from support.server import CutOff, Http, operations
from support.world import RULE, topic

SAID = f"From now on {RULE}."
SAVE = operations({"op": "write", "path": "pnpm.md", "content": topic(f"{RULE}.", description=RULE), "quote": RULE})
NOTHING = operations()


@pytest.fixture
def model(model, talk, monkeypatch):
    monkeypatch.setattr(job, "DELAYS", (0, 0, *job.DELAYS[2:]))
    monkeypatch.setattr("dreamward.agents.models.meter.PAUSES", ())
    talk.cli("config", "model", "openai-chat:gpt-4o-mini")
    talk.cli("config", "driver", "proposals")
    return model


def test_a_burst_is_one_run_and_a_repeated_event_is_none(talk, model):
    model.will(SAVE)
    for text in (SAID, "Always squash commits.", "Never force-push."):
        talk.says(text).ends()
    talk.cli("wait")
    talk.ends().ends("end").cli("wait")
    assert (talk.runs, len(model.requests)) == ([("extract", "committed")], 1)


def test_a_request_grows_with_neither_the_conversation_nor_its_tool_output(talk, model):
    model.will(*[NOTHING] * 30)
    for number in range(30):
        talk.says(f"From now on always use port {8100 + number}.", output="x " * 5000 * number).ends().cli("wait")
    first, *_, last = (len(str(request)) for request in model.requests)
    assert (len(model.requests), last < first + 100) == (30, True)


@pytest.mark.parametrize("flush", ["turn", "end", "next conversation"])
def test_every_n_turns_leaves_no_turn_behind(talk, flush):
    talk.cli("config", "extract.every_turns", "3")
    talk.says(SAID).ends().says("Thanks.").ends().cli("wait")
    assert talk.runs == []
    if flush == "next conversation":
        Talk(talk.world).says("Hello.").ends("start")
    else:
        (talk.says("Go on.") if flush == "turn" else talk).ends(flush)
    talk.cli("wait")
    assert talk.runs == [("extract", "committed")]


def test_a_failure_is_retried_and_the_fact_is_saved_once(talk, model):
    model.will(Http(500), '{"operations": [', SAVE)
    talk.says(SAID).ends().cli("wait")
    assert [status for _, status in talk.runs] == ["failed", "failed", "committed"]
    assert list(talk.world.topics()) == ["pnpm.md"]


@pytest.mark.parametrize(("reply", "requests"), [(Http(503), 3), (Http(401), 1)])
def test_retries_are_bounded_and_the_cursor_stays(talk, model, reply, requests):
    model.will(*[reply] * 10)
    assert str(reply.status) in talk.says(SAID).ends().cli("wait", code=1)["problems"][0]
    talk.cli("worker")
    assert len(model.requests) == requests
    assert talk.cli("status")["queued"] == 1
    model.will(SAVE)
    talk.cli("wait")
    assert talk.runs[-1] == ("extract", "committed")


def test_retry_after_holds_back_every_conversation_of_the_project(talk, model, monkeypatch):
    model.will(Http(429, headers={"retry-after": "600", "retry-after-ms": "600000"}), SAVE, NOTHING)
    talk.says(SAID).ends().cli("wait", code=1)
    Talk(talk.world).says("Always squash commits.").ends().cli("wait", code=1)
    assert len(model.requests) == 1
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 601)
    talk.cli("wait")
    assert [status for _, status in talk.runs] == ["failed", "committed", "unchanged"]


@pytest.mark.parametrize("reply", [CutOff("{"), Http(400, "context_length_exceeded"), Http(413)])
def test_a_batch_that_hits_a_limit_three_times_is_set_aside_and_blocks_no_other(talk, model, reply):
    talk.cli("config", "extract.batch_characters", "1000")
    model.will(*[reply] * 3, SAVE)
    talk.says("From now on always squash the commits of a branch. " * 19).says(SAID).ends()
    assert "set aside" in talk.cli("wait", code=1)["problems"][0]
    assert [status for _, status in talk.runs] == ["failed"] * 3 + ["committed"]
    talk.ends().cli("wait")
    status = talk.cli("status")
    assert (status["set_aside"], len(model.requests)) == (1, 4)
    assert f'dreamward extract "{talk.log}"' in " ".join(status["notes"])
    model.will(NOTHING, NOTHING)
    talk.cli("extract", talk.log)
    assert talk.cli("status")["set_aside"] == 0


@pytest.mark.parametrize("cap", ["daily_requests", "daily_tokens"])
def test_capped_work_resumes_the_next_day(talk, model, monkeypatch, cap):
    talk.cli("config", f"limits.{cap}", "1")
    model.will(NOTHING, SAVE)
    talk.says("Always squash commits.").ends().cli("wait")
    assert cap in talk.says(SAID).ends().cli("wait", code=1)["problems"][0]
    today = talk.cli("status")["today"]
    assert (today["requests"], today["tokens"], today["cost_usd"]) == (1, 110, pytest.approx(0.000021))
    monkeypatch.setattr(spend, "_today", lambda: str(date.today() + timedelta(1)))
    Talk(talk.world).says("Hello.").ends("start").cli("worker")
    assert talk.runs[-1] == ("extract", "committed")


@pytest.mark.parametrize(("conversations", "hours", "dreams"), [(5, 25, 1), (4, 25, 0), (5, 23, 0), (9, 25, 1)])
def test_a_dream_needs_both_the_hours_and_the_conversations(talk, monkeypatch, conversations, hours, dreams):
    talk.says(SAID).ends().cli("wait")
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + hours * 3600)
    for _ in range(conversations - 1):
        Talk(talk.world).says("Hello.").ends().cli("wait")
    assert [helper for helper, _ in talk.runs].count("dream") == dreams


def test_what_is_said_while_the_project_is_paused_is_never_extracted(talk):
    talk.says("From now on always squash commits.").ends()
    assert talk.cli("pause")["paused"]
    talk.says("From now on always call it Bluebird.").ends().cli("wait")
    assert (talk.world.topics(), talk.cli("status")["paused"]) == ({}, True)
    assert talk.cli("dream")["status"] == "skipped"
    talk.cli("resume")
    talk.says(SAID).ends().cli("wait")
    talk.cli("extract", talk.log)
    talk.cli("backfill")
    index = talk.world.text("MEMORY.md")
    assert ("squash" in index, "Bluebird" in index, "pnpm" in index) == (True, False, True)
    assert b"Bluebird" not in talk.world.state_bytes()


def test_a_damaged_event_or_log_stops_no_other(talk):
    broken = Talk(talk.world).says("Hello.").ends()
    broken.log.write_bytes(b"\0\1")
    (talk.world.home / "state/spool/0-0-0.json").write_text('{"kind": "tu')
    assert str(broken.log) in talk.says(SAID).ends().cli("wait", code=1)["problems"][0]
    assert talk.runs == [("extract", "failed"), ("extract", "committed")]
    talk.cli("wait")


def test_an_event_that_comes_while_its_job_runs_is_not_stranded(talk, model):
    model.will(lambda _: talk.says(SAID).ends() and NOTHING, SAVE)
    talk.says("Always squash commits.").ends().cli("worker")
    assert [status for _, status in talk.runs] == ["unchanged", "committed"]
    with Queue() as queue:
        assert queue.open() == []


def test_a_read_only_turn_strands_no_earlier_one(talk):
    talk.cli("config", "extract.every_turns", "3")
    talk.says(SAID).ends().says("From now on always squash commits.").ends(is_read_only=True).cli("wait")
    assert talk.world.topics() == {}
    talk.ends("end").cli("wait")
    assert list(talk.world.topics()) == ["always-use-pnpm-repo-never.md"]
