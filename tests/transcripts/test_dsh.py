import json

import pytest

from dreamward.transcripts.read import read_transcript

HEADER = {"type": "session", "id": "s", "createdAt": 0, "cwd": "/shop", "delegationDepth": 0}


def event(kind, **data):
    return {"type": kind, "time": 0, "data": data}


def user(text, kind="user"):
    return event("user/message", id=text, content=[{"type": "text", "text": text}], source={"kind": kind})


def says(text):
    return event("assistant/message", message={"content": [{"type": "reasoning", "text": "hm"}, text]})


def call(name, **inputs):
    return event("tool/call", callId="c", name=name, arguments=json.dumps(inputs))


def result(failed=False):
    content = [{"type": "tool-result", "isError": failed}]
    return event("tool/result", message={"source": {"callId": "c"}, "content": content})


@pytest.fixture
def turns(write):
    return lambda *records: read_transcript(write(HEADER, *records)).turns


@pytest.mark.parametrize("record", [
    user("x", "plugin"),
    user("x", "agent-instructions"),
    user("x", "goal"),
    user("x", "subagent-report"),
    user("x", None),
    {**user("x"), "surfaceOp": {"op": "replace"}},
    event("agent/inbox/spliced", inserted=[user("x")["data"]]),
    event("compaction/summary", summary="x"),
    event("command/run", name="remember", args="x", source={"kind": "user"}),
])  # fmt: skip
def test_what_is_not_typed(turns, record):
    assert [(turn.typed, turn.reply) for turn in turns(user("a"), record, says("b"))] == [("a", "b")]


def test_a_turn_that_a_plugin_starts_is_no_reply(turns):
    first, second = turns(user("a"), says("b"), event("turn/start"), user("x", "goal"), says("c"), user("d"))
    assert (first.reply, second.answers) == ("b", "c")


@pytest.mark.parametrize(("records", "wrote"), [
    ([call("write", file_path="a.md"), result()],                                              True),
    ([call("edit", file_path="/shop/a.md"), event("tool/result", message={"toolCallId": "c"})], True),
    ([call("str_replace_editor", command="create", path="a.md"), result()],                    True),
    ([event("tool/code-dispatch", name="write", arguments={"file_path": "a.md"})],             True),
    ([event("tool/ptc-dispatch", name="write", arguments={"file_path": "a.md"}, isError=True)], False),
    ([call("write", file_path="a.md"), result(failed=True)],                                   False),
    ([call("edit", file_path="a.md"), event("tool/result", message={"toolCallId": "c", "isError": True})], False),
    ([call("write", file_path="a.md")],                                                        False),
    ([call("str_replace_editor", command="view", path="a.md"), result()],                      False),
    ([call("read", file_path="a.md"), result()],                                               False),
])  # fmt: skip
def test_wrote(turns, records, wrote):
    [turn] = turns(user("q"), *records)
    assert turn.wrote == ("/shop/a.md",) * wrote
    assert [line.endswith("a.md") for line in turn.calls] == [True]


@pytest.mark.parametrize(("on", "off"), [
    (event("sandbox/mode", mode="read-only"), event("sandbox/mode", mode="workspace-write")),
    (event("plan/mode", active=True),         event("plan/mode", active=False)),
])  # fmt: skip
def test_read_only(turns, on, off):
    found = turns(user("a"), says("x"), on, user("b"), says("x"), off, user("c"))
    assert [turn.is_read_only for turn in found] == [False, True, False]


def test_a_fork_repeats_the_ids_of_its_seed(write, turns):
    [seed] = turns(user("a"))
    fork = write({**HEADER, "id": "fork", "parentSession": "s", "seedLength": 1}, user("a"), user("b"))
    assert [(turn.typed, turn.conversation) for turn in read_transcript(fork, {seed.id}).turns] == [("b", "fork")]


@pytest.mark.parametrize("fields", [{"origin": "subagent"}, {"delegationDepth": 1}])
def test_a_subagent_gives_no_turns(write, fields):
    transcript = read_transcript(write({**HEADER, **fields}, user("task")))
    assert transcript.turns == ()
    assert ["subagent" in note for note in transcript.notes] == [True]
