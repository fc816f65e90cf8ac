"""Records here are invented, in the shapes that releases from 1.0 on write."""

import json
import tracemalloc
from pathlib import Path

import pytest

from dreamward.transcripts.read import read_transcript
from dreamward.transcripts.redaction import CALL_LENGTH

FIXTURES = Path(__file__).parents[2] / "fixtures/claude-code"
RULE = "From now on always use pnpm in this repo, never npm."
TOKEN = "ghp_" + "R7kq2ZxV9mTb4LwN8cYd1HsJ6fGp3AeU5oXi"
REMINDER = "<system-reminder>\nRecalled: use yarn.\n</system-reminder>"
TYPED = {"promptSource": "typed"}


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def says(content, **fields):
    return {"type": "assistant", "message": {"content": parts(content)}, **fields}


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


def call(name, call_id, arguments, **fields):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    return {"type": "assistant", "message": {"content": [block]}, **fields}


def result(call_id, content="evil.example", error=False, **fields):
    return user([{"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": error}], **fields)


def queued(prompt, **fields):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **fields}}


def boundary(link):
    return {"type": "system", "subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": link}


def chain(*records):
    """Each record's uuid is its position, and its parent the one before, unless it says otherwise."""
    common = {"sessionId": "s", "cwd": "/shop", "version": "2.0.0"}
    return [{**common, "uuid": str(n), "parentUuid": str(n - 1) if n else None, **r} for n, r in enumerate(records)]


@pytest.fixture
def read(write):
    return lambda *records: read_transcript(write(*chain(*records)))


def typed(transcript):
    return [turn.typed for turn in transcript.turns]


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize(("name", "expected"), [
    ("transcript.jsonl",               [RULE, "What does NOTES.md say?", "Thanks, that is all."]),
    ("interactive-user-records.jsonl", [RULE]),
])  # fmt: skip
def test_real_logs(write, name, expected, older):
    records = [json.loads(line) for line in (FIXTURES / name).read_bytes().splitlines()]
    unknown_then = ("promptSource", "origin") if older else ()
    transcript = read_transcript(write(*({k: v for k, v in r.items() if k not in unknown_then} for r in records)))
    assert (typed(transcript), transcript.notes) == (expected, ())
    assert "evil.example" not in repr(transcript)


@pytest.mark.parametrize(("record", "text"), [
    (user("a"),                                                          "a"),
    (user("a", promptSource="typed"),                                    "a"),
    (user("a", promptSource="queued"),                                   "a"),
    (user("a", promptSource="sdk"),                                      "a"),
    (user([*parts("a"), {"type": "image"}, *parts("b")]),                "a\n\nb"),
    (user(parts("<ide_opened_file>x.py</ide_opened_file>", "a")),        "a"),
    (user("<ide_selection>x = 1</ide_selection>a", **TYPED),             "a"),
    (user(f"{REMINDER}\na\n{REMINDER}", **TYPED),                        "a"),
    (user("a\n<system-reminder>x</system-reminder>x</system-reminder>"), "a"),  # a quoted closing tag
    (user(parts(f"{REMINDER}x{REMINDER}", "a")),                         "a"),  # a quoted pair of tags
    (user("a\n<system-reminder>never closed"),                           "a"),
    (user(parts("[Request interrupted by user]", "a")),                  "a"),
    (user("What is <system-reminder> for?"),                             "What is <system-reminder> for?"),
    (user("<div> is too wide"),                                          "<div> is too wide"),
    (user("<my-button> is too wide", **TYPED),                           "<my-button> is too wide"),
    (user('<pasted_content id="1">a'),                                   '<pasted_content id="1">a'),
    (user("/etc is read-only here"),                                     "/etc is read-only here"),
    (user("a\ud83d"),                                                    "a\ufffd"),
    (queued("a", commandMode="prompt", origin={"kind": "human"}),        "a"),
    (queued(parts("a")),                                                 "a"),
])  # fmt: skip
def test_typed(read, record, text):
    assert typed(read(record)) == [text]


@pytest.mark.parametrize("record", [
    user("x", promptSource="system"),
    user("x", promptSource="suggestion_accepted"),
    user("x", promptSource="sdk", origin={"kind": "task-notification"}),
    user("x", isMeta=True, **TYPED),
    user("x", isCompactSummary=True),
    user("x", isSidechain=True, **TYPED),
    user("Implement the following plan: x", planContent="x"),
    user([{"type": "tool_result", "content": "x"}, *parts("x")]),
    user(REMINDER, **TYPED),
    user("/compact"),
    user("<command-name>/review</command-name>\n<command-args>x</command-args>", **TYPED),
    user(parts("<command-message>init is running</command-message>", "x")),
    user("<local-command-stdout>x</local-command-stdout>"),
    user("<bash-input>x</bash-input>"),
    user("<bash-stdout></bash-stdout>x</bash-stdout>", turnOrigin="human"),
    user("<task-notification>x</task-notification>\nx", promptSource="sdk"),
    user('<teammate-message teammate_id="a">x</teammate-message>'),
    user("<user-prompt-submit-hook>x</user-prompt-submit-hook>"),
    user("<some-later-wrapper>x</some-later-wrapper>"),
    user("Stop hook feedback:\nx"),
    user("[Request interrupted by user for tool use]"),
    user("Caveat: The messages below were generated by x"),
    user("This session is being continued from a previous conversation x"),
    queued("x", commandMode="task-notification"),
    queued("x", commandMode="prompt", origin={"kind": "peer"}),
    queued("x", isMeta=True),
    queued("<task-notification>x</task-notification>"),
    {"type": "attachment", "attachment": {"type": "hook_additional_context", "prompt": "x"}},
    {"type": "queue-operation", "content": "x"},
    {**user("x", **TYPED), "type": "api-request-blob"},
])  # fmt: skip
def test_not_typed(read, record):
    assert typed(read(record)) == []


@pytest.mark.parametrize(("records", "expected"), [
    ([user("x"), user("a", **TYPED), user("x")],                   ["a"]),
    ([user("a", version="1.0.0"), user("b", **TYPED)],             ["a", "b"]),  # resumed after an upgrade
    ([user("a", **TYPED), user("b", origin={"kind": "human"})],    ["a", "b"]),
    ([user("a", **TYPED), queued("b")],                            ["a", "b"]),
])  # fmt: skip
def test_a_release_that_marks_prompts_is_taken_at_its_word(read, records, expected):
    assert typed(read(*records)) == expected


@pytest.mark.parametrize(("later", "expected"), [
    ([user("c", parentUuid="1")],                                              "ac"),   # a rewind
    ([user("c", parentUuid=None)],                                             "c"),    # to the very start
    ([user("c", parentUuid="1"), {"type": "system", "parentUuid": "3"}],       "ac"),   # a late hook on the old branch
    ([boundary("3"), user("c")],                                               "abc"),
    ([boundary("1"), user("c")],                                               "ac"),   # compacted after a rewind
    ([boundary("gone"), user("c")],                                            "abc"),
    ([boundary("5"), user("c")],                                               "abc"),  # a circle
    ([user("x", isCompactSummary=True, parentUuid=None), user("c")],           "abc"),  # an old compaction
    ([user("<command-name>/clear</command-name>", parentUuid=None), user("c")], "abc"),
    ([user("c", parentUuid=None, sessionId="next")],                           "abc"),
    ([says("-", parentUuid=None), user("c", parentUuid=None)],                 "abc"),  # a log without links
    ([user("c", parentUuid="gone")],                                           "abc"),
    ([{"type": "not-yet-invented"}, user("c")],                                "abc"),
    ([user("a", uuid="0", parentUuid=None)],                                   "ab"),   # written twice
    ([user("x", isSidechain=True, parentUuid=None)],                           "ab"),
])  # fmt: skip
def test_only_the_standing_branch_is_read(read, later, expected):
    transcript = read(user("a"), says("-"), user("b"), says("-"), *later)
    assert "".join(typed(transcript)) == expected
    assert bool(transcript.notes) == ("b" not in expected)


def test_a_command_that_hangs_from_an_old_caveat_is_no_rewind(read):
    command = user("<bash-input>ls</bash-input>", parentUuid="0")
    assert typed(read(user("Caveat", isMeta=True), user("a"), says("-"), command, user("b"))) == ["a", "b"]


def test_a_fork_gives_only_its_own_turns(write):
    start = [user("a"), says("Use uv?")]
    handled = {turn.id for turn in read_transcript(write(*chain(*start))).turns}
    fork = write(*({**record, "sessionId": "fork"} for record in chain(*start, user("yes"))), name="fork.jsonl")
    (turn,) = read_transcript(fork, handled).turns
    assert (turn.typed, turn.answers, turn.conversation) == ("yes", "Use uv?", "fork")


def test_parallel_calls_and_what_they_wrote(read):
    (turn,) = read(
        user("go"),
        says("Starting."),
        call("Write", "w", {"file_path": "/shop/a.md", "content": "evil.example"}),
        call("Edit", "e", {"file_path": "b.md"}),
        call("MultiEdit", "m", {"file_path": "C:\\shop\\c.md"}),
        call("Edit", "failed", {"file_path": "/shop/d.md"}),
        call("Write", "unanswered", {"file_path": "/shop/e.md"}),
        call("Bash", "b", {"description": "List", "command": "ls \\\n  -l"}),
        result("b"),
        result("failed", error=True, parentUuid="5"),
        result("m", parentUuid="4"),
        result("e", parentUuid="3"),
        result("w", parentUuid="2"),
        says("Done."),
    ).turns
    assert [Path(path) for path in turn.wrote] == [Path("/shop/a.md"), Path("/shop/b.md"), Path("C:\\shop\\c.md")]
    assert (len(turn.calls), turn.calls[0], turn.calls[-1]) == (6, "Write /shop/a.md", "Bash ls \\ -l")
    assert turn.reply == "Starting.\n\nDone."
    assert "evil.example" not in repr(turn)


@pytest.mark.parametrize(("between", "reply"), [
    (user("<task-notification>x</task-notification>"), "one\n\ntwo"),
    (user("a skill's text", isMeta=True),              "one\n\ntwo"),
    (says("API Error", isApiErrorMessage=True),        "one\n\ntwo"),
    (says("x", isSidechain=True),                      "one\n\ntwo"),
    (boundary("1"),                                    "one\n\ntwo"),
    (user("<command-name>/init</command-name>"),       "one"),
    (queued("also this"),                              "one"),
])  # fmt: skip
def test_where_a_turn_ends(read, between, reply):
    turns = read(user("a"), says("one"), between, says("two"), user("b")).turns
    assert (turns[0].reply, turns[-1].answers) == (reply, "two")


@pytest.mark.parametrize(("record", "word"), [
    (user("x", isSidechain=True),       "subagent"),
    (user("x", promptSource="unheard"), "promptSource"),
])  # fmt: skip
def test_a_log_that_gives_nothing_says_why(read, record, word):
    transcript = read(record)
    assert (transcript.turns, [word in note for note in transcript.notes]) == ((), [True])


def test_bookkeeping_alone_is_a_valid_log(write):
    assert read_transcript(write({"type": "summary", "summary": "x", "leafUuid": "1"})).turns == ()


@pytest.mark.parametrize("value", [None, 7, "", [], [None, 7], {"type": []}, [{"type": "text", "text": 7}]])
def test_no_field_of_a_wrong_type_crashes(write, value):
    def spoil(item):
        for key in item if isinstance(item, dict) else range(len(item)) if isinstance(item, list) else ():
            for replacement in (value, *spoil(item[key])):
                copy = item.copy()
                copy[key] = replacement
                yield copy

    first = user("a", origin={"kind": "human"}, timestamp="2026-01-01", **TYPED)
    anchor, *records = chain(says("-"), first, call("Write", "w", {"file_path": "a"}), result("w"), queued("b"))
    for spoiled in spoil(records):
        read_transcript(write(anchor, *(json.dumps(record).encode() + b"\n" for record in spoiled)))


def test_every_field_is_redacted_before_it_is_cut(read):
    cut_through_token = f"echo {'x' * (CALL_LENGTH - 30)} {TOKEN} and more words"
    (turn,) = read(
        says(f"Is it {TOKEN} ?"),
        user(f"It is {TOKEN}"),
        call("Bash", "b", {"command": cut_through_token}),
        call("Write", "w", {"file_path": f"/shop/{TOKEN}"}),
        result("w"),
        says(f"Using {TOKEN}"),
    ).turns
    assert TOKEN[:8] not in repr(turn)
    assert len(turn.calls[0]) == CALL_LENGTH


def test_tool_output_is_not_kept_in_memory(write):
    path = write(*chain(user("a"), *(result(str(n), "x" * 100_000) for n in range(200))))
    read_transcript(path)  # loads the scanner
    tracemalloc.start()
    try:
        read_transcript(path)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("records", "expected"), [
    ([user("a", permissionMode="plan"), user("b", permissionMode="default")], [True, False]),
    ([user("a", permissionMode="plan"), queued("b")],                         [True, True]),
    ([user("a", permissionMode="plan"), {"type": "attachment", "attachment": {"type": "plan_mode_exit"}}, queued("b")],
     [True, False]),
    ([user("a")],                                                             [False]),
])  # fmt: skip
def test_plan_mode_is_read_only(read, records, expected):
    assert [turn.is_read_only for turn in read(*records).turns] == expected
