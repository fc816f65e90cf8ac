"""A model that is out of order, in each API shape and driver: bounded, visible, and the fact is saved once after it."""
# ruff: noqa: E501

import gzip
import json
import socket
import sys
import threading
import time
import tracemalloc
from itertools import cycle, permutations, repeat

import pytest

from dreamward.agents.logins import program
from dreamward.agents.models import meter, replies
from dreamward.jobs import job
from support import server
from support.server import PROVIDERS, CutOff, Http, call, operations
from support.world import RULE, SAMPLE, topic, tree, write

MEMORY = {"path": "pnpm.md", "content": topic(f"{RULE}.", description=RULE), "quote": RULE}
SAVES = {"tools": [call("memory_write", **MEMORY)], "proposals": operations({"op": "write", **MEMORY})}
SHAPES = dict(zip(PROVIDERS[:3], (server._messages, server._responses, server._chat), strict=True))
ANTHROPIC, RESPONSES, CHAT = SHAPES


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(meter, "PAUSES", (0, 0))
    monkeypatch.setattr(job, "DELAYS", (0, 0, *job.DELAYS[2:]))


def error(status, kind, message, **headers):
    return Http(status, {"type": "error", "error": {"type": kind, "code": kind, "message": message}}, headers)


def whole(name, **fields):
    return Http(200, {"id": "reply", "model": "m"} | SHAPES[name](SAVES["proposals"], []) | fields)


def chat(finish_reason="stop", **message):
    return whole(
        CHAT, choices=[{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant"} | message}]
    )


REFUSAL = [{"type": "message", "id": "m", "role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}]
EVERYWHERE = {
    "429":          (error(429, "rate_limit_error", "Slow down"),                   3, "limiting"),
    "529":          (error(529, "overloaded_error", "Overloaded"),                  3, "HTTP 529"),
    "no retry":     (error(500, "api_error", "No", **{"x-should-retry": "false"}),  1, "HTTP 500"),
    "413":          (Http(413),                                                     1, "too long"),
    "cut off":      (CutOff('{"operations": [{"op'),                                1, "cut off"),
    "half a body":  (Http(200, '{"id": "reply", "cont'),                            3, "base URL"),
    "empty":        ("",                                                            1, "empty"),
    "a long text":  ("word " * 250_000,                                             1, "far larger"),
    "many calls":   ([call("memory_list")] * 1001,                                  1, "far larger"),
}  # fmt: skip
IN_ONE_SHAPE = [
    (ANTHROPIC, error(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."), 1, "credit left"),
    (ANTHROPIC, error(400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"), 1, "Lower extract"),
    (ANTHROPIC, whole(ANTHROPIC, stop_reason="refusal", content=[]),              1, "refused to answer"),
    (ANTHROPIC, whole(ANTHROPIC, stop_reason="model_context_window_exceeded"),    1, "cut off"),
    (ANTHROPIC, whole(ANTHROPIC, content=[]),                                     1, "empty"),
    (RESPONSES, error(429, "insufficient_quota", "You exceeded your quota"),      1, "credit left"),
    (RESPONSES, whole(RESPONSES, output=REFUSAL),                                 1, "refused to answer"),
    (RESPONSES, whole(RESPONSES, status="failed", error={"code": "server_error", "message": "Oops"}), 3, "Oops"),
    (RESPONSES, whole(RESPONSES, output=[]),                                      1, "empty"),
    (CHAT,      error(402, "unknown_error", "Insufficient Balance"),              1, "credit left"),
    (CHAT,      Http(408),                                                        3, "again later"),
    (CHAT,      chat(content=None, refusal="No."),                                1, "refused to answer"),
    (CHAT,      chat("content_filter", content=""),                               1, "refused to answer"),
    (CHAT,      chat("insufficient_system_resource", content="I will"),           1, "error"),
    (CHAT,      chat(content="<think>Hm.</think>"),                               1, "empty"),
    (CHAT,      whole(CHAT, choices=[]),                                          3, "empty"),
]  # fmt: skip
CASES = [
    pytest.param(name, driver, *case, id=f"{name} {driver} {key}")
    for (key, case), drivers in zip(EVERYWHERE.items(), cycle(permutations(SAVES)))
    for name, driver in zip(SHAPES, cycle(drivers))
]
# With tools, any text ends a run, so there a bad reply is most easily taken for "nothing to save".
CASES += [pytest.param(name, "tools", *case, id=f"{name} {case[-1]}") for name, *case in IN_ONE_SHAPE]


def extract(world, name, driver, code=0, transcript=SAMPLE):
    return world.json("extract", transcript, "--model", name, "--driver", driver, code=code)


def assert_recovers(world, model, failed, name, driver):
    assert (failed["status"], tree(world.memory)) == ("failed", {})
    assert world.json("status")["last_failure"]["reason"] == failed["reason"]
    model.will(SAVES[driver])
    assert [extract(world, name, driver)["status"] for _ in range(2)] == ["committed", "skipped"]
    assert list(world.topics()) == ["pnpm.md"]


@pytest.mark.parametrize(("name", "driver", "reply", "requests", "cause"), CASES)
def test_a_bad_answer(world, model, name, driver, reply, requests, cause):
    model.will(*[reply] * 9)
    failed = extract(world, name, driver, code=1)
    assert (len(model.requests), cause in failed["reason"]) == (requests, True), failed["reason"]
    assert_recovers(world, model, failed, name, driver)


def endless(kind):
    """A body without an end, after its headers."""
    yield b"HTTP/1.1 %d X\r\ncontent-type: application/json\r\n" % (500 if kind == "error" else 200)
    yield b"content-encoding: gzip\r\n\r\n" if kind == "packed" else b"\r\n"
    for piece in repeat(
        gzip.compress(b" " * 2**20) if kind == "packed" else b" " * (1 if kind == "trickle" else 2**16)
    ):
        time.sleep(0.02 * (kind == "trickle"))
        yield piece


@pytest.mark.parametrize(("name", "driver"), [(ANTHROPIC, "tools"), (RESPONSES, "proposals")])
@pytest.mark.parametrize("kind", ["trickle", "flood", "packed", "error"])
def test_a_reply_without_an_end(world, model, monkeypatch, name, driver, kind):
    def serve():
        with listener, listener.accept()[0] as connection:
            any(connection.sendall(piece) for piece in endless(kind))

    extract(world, name, "tools", transcript=world.transcript("Always load the client first."))
    listener = socket.create_server(("127.0.0.1", 0))
    monkeypatch.setattr(threading, "excepthook", lambda _: None)  # the client hangs up
    threading.Thread(target=serve, daemon=True).start()
    world.settings("limits.seconds = 1" if kind == "trickle" else "")
    with monkeypatch.context() as patch:
        for variable in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
            patch.setenv(variable, f"http://127.0.0.1:{listener.getsockname()[1]}")
        tracemalloc.start()
        failed = extract(world, name, driver, code=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert ("limit on seconds" if kind == "trickle" else "far larger") in failed["reason"]
    assert peak < 4 * replies.MAX_BYTES
    world.settings("")
    assert_recovers(world, model, failed, name, driver)


@pytest.mark.parametrize("name", SHAPES)
def test_a_loop(world, model, name):
    world.settings("limits.requests = 4")
    model.will(*[SAVES["tools"]] * 9)
    failed = extract(world, name, "tools", code=1)
    assert (len(model.requests), "limit on requests" in failed["reason"]) == (4, True)
    assert_recovers(world, model, failed, name, "tools")


@pytest.mark.parametrize(("tokens", "status"), [(2050, "failed"), (4096, "failed"), (8192, "committed")])
def test_a_server_that_silently_reads_only_part_of_the_request(world, model, tokens, status):
    reply = whole(CHAT, usage={"prompt_tokens": tokens, "completion_tokens": 9, "total_tokens": tokens + 9})
    model.will(reply)
    transcript = world.transcript(f"From now on {RULE}.", ("assistant", "I shall keep that in mind. " * 700))
    run = extract(world, "ollama:qwen3", "proposals", int(status == "failed"), transcript)
    assert (run["status"], "OLLAMA_CONTEXT_LENGTH" in run["reason"]) == (status, status == "failed")


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
@pytest.mark.parametrize(("script", "cause"), [
    ("sleep 600",             "limit on seconds"),
    ("yes",                   "far larger"),
    ("yes >&2",               "far larger"),
    ("true",                  "empty"),
    ("kill -9 $$",            "gave no answer"),
    ("echo '{\"result\": \"{'", "empty"),
    ("echo 'HTTP 429' >&2; exit 1", "30 minutes"),
])  # fmt: skip
def test_a_hosts_login_that_is_out_of_order(world, monkeypatch, script, cause):
    def run(line, code):
        write(world.outside, {"claude": f"#!/bin/sh\n{line}\n"})
        (world.outside / "claude").chmod(0o700)
        return world.json("extract", SAMPLE, "--model", "claude-code", code=code)

    monkeypatch.setenv("PATH", f"{world.outside}:/usr/bin:/bin")
    monkeypatch.setattr(program, "MAX_PRINTED", 2**20)
    world.settings("limits.seconds = 1" * ("sleep" in script))
    assert cause in run(script, 1)["reason"]
    world.settings("")
    write(world.outside, {"answer": json.dumps({"result": SAVES["proposals"]})})
    assert run(f"cat '{world.outside}/answer'", 0)["status"] == "committed"


@pytest.fixture
def chosen(talk, model):
    talk.cli("config", "model", CHAT)
    talk.cli("config", "driver", "proposals")


@pytest.mark.usefixtures("chosen")
def test_no_turn_is_set_aside_however_long_the_model_stalls(talk, model):
    talk.cli("config", "limits.seconds", "1")
    model.will(*[lambda _: model.released.wait() and "Late."] * 9)
    assert "limit on seconds" in talk.says(f"From now on {RULE}.").ends().cli("wait", code=1)["problems"][0]
    talk.cli("config", "limits.seconds", "300")
    model.will(SAVES["proposals"])
    talk.cli("wait")
    assert [status for _, status in talk.runs] == ["failed"] * 3 + ["committed"]


@pytest.mark.usefixtures("chosen")
@pytest.mark.parametrize("refusal", [error(400, "invalid_prompt", "Flagged"), "I cannot help with that.", ""])
def test_a_turn_that_the_model_always_refuses_blocks_no_later_one(talk, model, refusal):
    model.will(*[lambda request: refusal if "Bluebird" in str(request) else SAVES["proposals"]] * 20)
    talk.says("From now on always call it Bluebird.").ends().cli("wait", code=1)
    talk.says(f"From now on {RULE}.").ends().cli("wait", code=1)
    assert list(talk.world.topics()) == ["pnpm.md"]
    for _ in range(2):
        talk.world.cli("wait")
    assert (talk.cli("status")["set_aside"], talk.cli("status")["queued"]) == (1, 0)


def test_an_empty_reply_ends_a_run_well_only_after_a_write(world, model):
    model.will([call("memory_search", query="pnpm")], "")
    assert "empty" in world.json("extract", SAMPLE, "--model", CHAT, code=1)["reason"]
    model.will(SAVES["tools"], "")
    assert world.json("extract", SAMPLE, "--model", CHAT)["status"] == "committed"


def test_a_paused_turn_makes_no_request_that_is_not_counted(world, model):
    model.will(*[whole(ANTHROPIC, stop_reason="pause_turn")] * 20)
    run = world.json("extract", SAMPLE, "--model", ANTHROPIC, code=1)
    assert (len(model.requests), run["usage"]["requests"], run["usage"]["output_tokens"]) == (1, 1, 10)


def test_the_hook_returns_while_the_model_is_down(talk, model):
    talk.cli("config", "model", CHAT)
    model.will(*[error(503, "api_error", "Down", **{"x-should-retry": "false"})] * 9)
    assert talk.says(f"From now on {RULE}.").hook() == {}
    talk.cli("wait", code=1)
    model.will(SAVES["tools"])
    talk.cli("wait")
    assert list(talk.world.topics()) == ["pnpm.md"]
