"""Records here are invented, in the shapes that releases from 0.20 on write."""

import json
from uuid import UUID

import pytest

from dreamward.transcripts.read import read_transcript

PATCH = (
    "*** Begin Patch\n*** Add File: a.md\n+private\n*** Update File: b.md\n*** Move to: c.md\n"
    "*** Delete File: d.md\n*** End Patch"
)
APPLIED = "Success. Updated the following files:\nA a.md"
CHANGES = {"/shop/a.md": {"type": "add"}, "/shop/b.md": {"move_path": "/shop/c.md"}, "/shop/d.md": {"type": "delete"}}
BARE_HEADER = {"id": "s", "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
IDE = "# Context from my IDE setup:\n\n## Active selection of the file:\n"
REQUEST = "\n## My request for Codex:\n"


def line(wrapper, /, **payload):
    return {"timestamp": "2026-01-01T10:00:00Z", "type": wrapper, "payload": payload}


def meta(name="s", **fields):
    return line("session_meta", id=name, cwd="/shop", **fields)


def event(kind, /, **fields):
    return line("event_msg", type=kind, **fields)


def done(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def item(kind, **fields):
    return line("response_item", type=kind, **fields)


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def user(text, **fields):
    return event("user_message", message=text, **fields)


def new_user(text, name="item-1"):
    return done("UserMessage", id=name, content=[{"type": "text", "text": text}])


def says(text):
    return event("agent_message", message=text)


def task(number):
    return event("task_started", turn_id=str(UUID(int=number)))


def call(name, **inputs):
    return item("function_call", name=name, call_id="c", arguments=json.dumps(inputs))


def output(text):
    return item("function_call_output", call_id="c", output=text)


def policy(mode, key="type"):
    return line("turn_context", sandbox_policy={key: mode})


@pytest.fixture
def turns(write):
    return lambda *records: read_transcript(write(meta(), *records)).turns


@pytest.mark.parametrize(("records", "expected"), [
    ([message("user", "a"), user("a")],                                        ["a"]),
    ([message("user", "a"), user("a"), new_user("a")],                         ["a"]),
    ([new_user("a"), user("a"), new_user("a"), user("a")],                     ["a", "a"]),
    ([user("a"), user("a")],                                                   ["a", "a"]),
    ([message("user", "a")],                                                   ["a"]),  # a log without events
    ([task(1), message("user", "output of a ! command")],                      []),
    ([message("user", "<new_context>x</new_context>")],                        []),
    ([message("user", "# AGENTS.md instructions for /shop" + REQUEST + "x")],  []),
    ([message("developer", "Recalled: use yarn.")],                            []),
    ([user("x", kind="user_instructions"), user("a", kind="plain")],           ["a"]),
    ([user("<environment_context>x</environment_context>")],                   []),
    ([user("<my-button> is ours")],                                            ["<my-button> is ours"]),
    ([user(IDE + "x" + REQUEST + "a")],                                        ["a"]),
    ([user(IDE + REQUEST + "x" + REQUEST + "a")],                              ["a"]),
    ([user(IDE + "x")],                                                        []),
    ([user(IDE + REQUEST + "/dream")],                                         []),
    ([user("PLEASE IMPLEMENT THIS PLAN:\nx")],                                 []),
    ([event("entered_review_mode"), user("x"), event("exited_review_mode"), user("a")], ["a"]),
    ([user("a"), line("compacted", message="x", replacement_history=[message("user", "a")["payload"]]), user("b")],
     ["a", "b"]),
])  # fmt: skip
def test_what_counts_as_typed(turns, records, expected):
    assert [turn.typed for turn in turns(*records)] == expected


def test_the_oldest_logs_have_bare_items(write):
    environment = message("user", "<environment_context>\n  <cwd>/shop</cwd>\n</environment_context>")
    items = (environment, message("user", "a"), call("shell", command=["bash", "-lc", "ls"]), message("assistant", "b"))
    transcript = read_transcript(write(BARE_HEADER, {"record_type": "state"}, *(i["payload"] for i in items)))
    [turn] = transcript.turns
    assert (transcript.host, transcript.cwd, turn.conversation, turn.time.year) == ("codex", "/shop", "s", 2025)
    assert (turn.typed, turn.calls, turn.reply) == ("a", ("shell ls",), "b")


@pytest.mark.parametrize(("records", "reply"), [
    ([says("a"), says("b"), message("assistant", "a"), message("assistant", "b")],    "a\n\nb"),
    ([says("a"), done("AgentMessage", content=[{"type": "Text", "text": "a"}])],      "a"),
    ([message("assistant", "a")],                                                     "a"),
    ([done("Plan", text="a")],                                                        "a"),
    ([says("a"), message("assistant", "summary"), line("compacted", message="x")],    "a"),
    ([says("a"), task(2), says("on a goal of its own")],                              "a"),
])  # fmt: skip
def test_replies(turns, records, reply):
    assert [turn.reply for turn in turns(user("q"), *records)] == [reply]


@pytest.mark.parametrize(("records", "folder"), [
    ([call("shell", command=["apply_patch", PATCH]), output(json.dumps({"output": APPLIED}))],  "/shop"),
    ([call("exec_command", cmd=f"apply_patch <<E\n{PATCH}\nE", workdir="sub"), output(APPLIED)], "/shop/sub"),
    ([line("turn_context", cwd="/other"), call("apply_patch", input=PATCH), output(APPLIED)],   "/other"),
    ([item("custom_tool_call", name="apply_patch", call_id="c", input=PATCH), output(APPLIED)], "/shop"),
    ([call("apply_patch", input=PATCH), done("FileChange", id="c", status="completed", changes=CHANGES)], "/shop"),
    ([call("apply_patch", input=PATCH), event("patch_apply_end", call_id="c", success=True, changes=CHANGES)], "/shop"),
    ([call("apply_patch", input=PATCH), done("FileChange", id="c", status="declined", changes=CHANGES)], None),
    ([call("apply_patch", input=PATCH), output("verification failed")],                         None),
    ([call("apply_patch", input=PATCH)],                                                        None),
])  # fmt: skip
def test_patches(turns, records, folder):
    [turn] = turns(user("q"), *records)
    assert turn.calls == ("apply_patch a.md b.md d.md",)
    assert turn.wrote == ((f"{folder}/a.md", f"{folder}/c.md") if folder else ())


@pytest.mark.parametrize(("records", "calls"), [
    ([call("shell", command=["cat", "log"]), output(APPLIED)],                 ("shell cat log",)),
    ([item("local_shell_call", action={"command": ["ls"]})],                   ("local_shell ls",)),
    ([item("web_search_call", action={"query": "pnpm"})],                      ("web_search pnpm",)),
    ([item("function_call", name="shell", arguments="{broken")],               ("shell",)),
    ([done("CommandExecution", id="inner", command=["sh", "-c", "ls"])],       ("exec_command ls",)),
    ([done("CommandExecution", id="own", command=["ls"], source="user_shell")], ()),
])  # fmt: skip
def test_calls(turns, records, calls):
    [turn] = turns(user("q"), *records)
    assert (turn.calls, turn.wrote) == (calls, ())


@pytest.mark.parametrize(("records", "expected"), [
    ([user("a"), policy("read-only", "mode"), says("x"), user("b"), policy("workspace-write", "mode")], [True, False]),
    ([task(1), policy("workspace-write"), user("a"), task(2), policy("read-only"), user("b")],          [False, True]),
    ([task(1), policy("read-only"), user("a"), says("x"), user("sent meanwhile")],                      [True, True]),
    ([line("turn_context", collaboration_mode={"mode": "plan"}), user("a")],                            [True]),
    ([user("a")],                                                                                       [False]),
])  # fmt: skip
def test_read_only(turns, records, expected):
    assert [turn.is_read_only for turn in turns(*records)] == expected


def test_a_rollback_takes_turns_back(write):
    back = event("thread_rolled_back", num_turns=2)
    transcript = read_transcript(write(meta(), user("a"), says("A"), user("b"), says("B"), user("c"), back, user("d")))
    assert [(turn.typed, turn.answers) for turn in transcript.turns] == [("a", ""), ("d", "A")]
    assert ["rewound past them: 2" in note for note in transcript.notes] == [True]


@pytest.mark.parametrize("prompt", [[user("a")], [task(1), user("a")], [new_user("a", str(UUID(int=7)))]])
def test_a_fork_repeats_ids(write, prompt):
    [shared] = read_transcript(write(meta(), *prompt)).turns
    copied = [{**record, "timestamp": "2026-02-02T10:00:00Z"} for record in (meta(), *prompt)]
    fork = write(meta("fork"), *copied, says("x"), user("a"), name="fork.jsonl")
    assert [(turn.answers, turn.conversation) for turn in read_transcript(fork, {shared.id}).turns] == [("x", "fork")]


@pytest.mark.parametrize("prompt", [user("a"), new_user("a", "item-1")])
def test_conversations_share_no_ids(write, prompt):
    assert len({read_transcript(write(meta(name), prompt)).turns[0].id for name in "st"}) == 2


@pytest.mark.parametrize("fields", [
    {"source": {"subagent": "review"}},
    {"source": {"internal": "guardian"}},
    {"thread_source": "subagent"},
    {"parent_thread_id": "p"},
])  # fmt: skip
def test_a_subagent_gives_no_turns(write, fields):
    transcript = read_transcript(write(meta(**fields), meta("parent"), user("task")))
    assert transcript.turns == ()
    assert ["subagent" in note for note in transcript.notes] == [True]
