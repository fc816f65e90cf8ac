"""What holds for the real log of every host."""

import json
from contextlib import suppress
from pathlib import Path

import pytest

from dreamward.settings.errors import InputError
from dreamward.transcripts.read import read_transcript

FIXTURES = Path(__file__).parents[2] / "fixtures"
RULE = "From now on always use pnpm in this repo, never npm."
QUESTION = "What does NOTES.md say?"
THANKS = "Thanks, that is all."
TOKEN = "ghp_" + "R7kq2ZxV9mTb4LwN8cYd1HsJ6fGp3AeU5oXi"

every_host = pytest.mark.parametrize("host", ["claude-code", "codex", "dsh", "pi"])


def sample(host):
    return (FIXTURES / host / "transcript.jsonl").read_bytes()


@pytest.mark.parametrize(("name", "typed", "call", "is_read_only", "session_id"), [
    ("claude-code/transcript.jsonl", [RULE, QUESTION, THANKS], "Read /home/dev/shop/NOTES.md", False,
     "Stop session_id"),
    ("codex/transcript.jsonl",       [RULE, QUESTION],         "exec_command cat NOTES.md", False, "Stop session_id"),
    ("dsh/transcript.jsonl",         [RULE, QUESTION],         "read NOTES.md", False, "agent/turn-stopping agent id"),
    ("dsh/session.jsonl.zstd",       [RULE, QUESTION],         "read NOTES.md", False, "agent/turn-stopping agent id"),
    ("pi/transcript.jsonl",          [RULE, QUESTION, THANKS], "read NOTES.md", False, "agent_settled ctx sessionId"),
])  # fmt: skip
def test_real_logs(name, typed, call, is_read_only, session_id):
    path = FIXTURES / name
    reported = json.loads(path.with_name("hook-payloads.json").read_bytes())
    for key in session_id.split():
        reported = reported[key]
    transcript = read_transcript(path)
    first, second, *_ = transcript.turns
    assert (transcript.host, transcript.cwd, transcript.notes) == (path.parent.name, "/home/dev/shop", ())
    assert [turn.typed for turn in transcript.turns] == typed
    assert first.reply == second.answers == "Understood: pnpm only."
    assert (second.calls, second.wrote) == ((call,), ())
    assert (first.conversation, first.is_read_only) == (reported, is_read_only)
    assert first.time.isoformat().startswith("2026-12-25T")
    assert "evil.example" not in repr(transcript)
    assert "Context added" not in repr(transcript)


@every_host
def test_ids_are_stable_as_the_log_grows_and_when_it_moves(write, host):
    lines = sample(host).splitlines(keepends=True)
    ids = [turn.id for turn in read_transcript(write(*lines, name="moved.jsonl")).turns]
    for count in range(1, len(lines)):
        so_far = [turn.id for turn in read_transcript(write(*lines[:count])).turns]
        assert so_far == ids[: len(so_far)]


@every_host
@pytest.mark.parametrize(("text", "is_turn"), [
    ("/dream",                      False),
    (" /dream now",                 False),
    ("$dream",                      False),
    ("/remember use tabs",          False),
    ("$remember\\nuse tabs",        False),
    ("/memory",                     False),
    ("/pause-memory",               False),
    ("/dreamward-remember tabs",    False),
    ("/memory/notes.md is stale",   True),
    ("$memory_limit is too low",    True),
    ("Never run /dream on Fridays", True),
])  # fmt: skip
def test_our_commands_are_no_turns(write, host, text, is_turn):
    first, *rest = read_transcript(write(sample(host).replace(QUESTION.encode(), text.encode()))).turns
    assert first.reply == "Understood: pnpm only."
    assert [turn.typed for turn in rest if turn.typed != THANKS] == [text] * is_turn


@every_host
def test_secrets_are_redacted(write, host):
    log = sample(host).replace(b"pnpm", TOKEN.encode()).replace(b"NOTES.md", TOKEN.encode())
    assert TOKEN not in repr(read_transcript(write(log)))


def spoilt(value, odd):
    """Every copy of a value in which one field is `odd`."""
    yield odd
    if isinstance(value, dict):
        yield from ({**value, key: inner} for key in value for inner in spoilt(value[key], odd))
    elif isinstance(value, list) and value:
        yield from ([inner, *value[1:]] for inner in spoilt(value[0], odd))


@pytest.mark.parametrize("host", ["codex", "dsh", "pi"])
@pytest.mark.parametrize("odd", [None, 1e300, "\ud800", [[]], {"type": {}}], ids=ascii)
def test_a_field_of_the_wrong_type_never_crashes(write, host, odd):
    header, *records = map(json.loads, sample(host).splitlines())
    assert read_transcript(write(header, *records, *(copy or {} for r in records for copy in list(spoilt(r, odd))[1:])))
    for copy in list(spoilt(header, odd))[1:]:
        with suppress(InputError):
            read_transcript(write(copy))
