import pytest

from dreamward.jobs import backfill
from support.hook import Talk
from support.server import Http, operations
from support.world import World, run_cli

MODEL = ("--model", "openai-chat:gpt-4o-mini", "--driver", "proposals")


@pytest.fixture
def past(talk, tmp_path):
    """Written newest first, with one conversation of another project."""
    for day, port in ((3, 8003), (1, 8001), (2, 8002)):
        Talk(talk.world).says(f"From now on always use port {port}.", when=f"2026-03-0{day}T12:00:00Z")
    (tmp_path / "other").mkdir()
    Talk(World(tmp_path / "other")).says("From now on always use port 9999.")
    return talk


def ports(model):
    return [port for request in model.requests for port in (8001, 8002, 8003, 9999) if str(port) in str(request)]


def test_the_estimate_comes_first_and_nothing_is_spent_unasked(past, model):
    estimate = past.cli("backfill", *MODEL, "--dry-run")["estimate"]
    assert (estimate["conversations"], estimate["turns"], estimate["requests"]) == (3, 3, 3)
    assert 0 < estimate["cost_usd"] < 0.01
    for typed, code in ((b"n\n", 1), (b"", 2)):
        outcome = run_cli("backfill", *MODEL, "--project", past.world.project, stdin=typed)
        assert (outcome.code, "3 request(s)" in outcome.out) == (code, True)
    assert model.requests == []


@pytest.mark.parametrize("stop", [Http(401), "interrupt"])
def test_it_goes_oldest_first_and_resumes(past, model, monkeypatch, stop):
    def interrupted(*arguments, real=backfill.extract_turns, **named):
        if model.requests:
            raise KeyboardInterrupt
        return real(*arguments, **named)

    model.will(operations(), stop)
    with monkeypatch.context() as patch:
        if stop == "interrupt":
            patch.setattr(backfill, "extract_turns", interrupted)
        past.cli("backfill", *MODEL, "--yes", code=130 if stop == "interrupt" else 1)
    assert ports(model)[0] == 8001
    model.requests.clear()
    model.will(operations(), operations())
    past.cli("backfill", *MODEL, "--yes")
    assert ports(model) == [8002, 8003]
    assert past.cli("backfill", *MODEL)["runs"] == []


def test_an_old_conversation_does_not_overrule_a_newer_one(talk):
    Talk(talk.world).says("From now on always use npm in this repo, never pnpm.", when="2026-03-01T12:00:00Z")
    talk.says("From now on always use pnpm in this repo, never npm.").ends().cli("wait")
    before = talk.world.topics()
    assert len(talk.cli("backfill")["runs"]) == 1
    assert talk.world.topics() == before
