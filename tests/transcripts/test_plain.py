import sys
from datetime import UTC, datetime

import pytest

from dreamward.settings.errors import InputError
from dreamward.transcripts import redaction
from dreamward.transcripts.read import read_transcript


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content):
    return {"role": "assistant", "content": content}


def ids(path):
    return [turn.id for turn in read_transcript(path).turns]


@pytest.mark.parametrize(("lines", "turns"), [
    ([user("a"), assistant("b"), user("c")],                               [("", "a", "b"), ("b", "c", "")]),
    ([assistant("uv?"), user("yes"), user("ok")],                          [("uv?", "yes", ""), ("uv?", "ok", "")]),
    ([user("a"), assistant("b"), {"role": "tool", "content": "x"}, assistant("c")], [("", "a", "b\n\nc")]),
    ([{"role": "system", "content": "x"}, user("a")],                      [("", "a", "")]),
    ([user("a"), assistant(None), {"role": "tool", "content": {"x": 1}}],  [("", "a", "")]),
    ([user([{"type": "text", "text": "a"}, {"type": "image"}, "b"])],      [("", "a\n\nb", "")]),
    ([user([{"type": "input_text", "text": "a"}])],                        [("", "a", "")]),
    ([user([{"type": "tool_result", "content": "x", "text": "x"}])],       []),
    ([{"role": "User", "content": "a"}],                                   [("", "a", "")]),
    (['{"role": "user", "content": "a\u2028b\x85c"}\n'.encode()],          [("", "a\u2028b\x85c", "")]),
    ([user("a\ud83d"), assistant("\udc00")],                               [("", "a\ufffd", "\ufffd")]),
    ([user(" "), assistant("b")],                                          []),
])  # fmt: skip
def test_turns(write, lines, turns):
    assert [(t.answers, t.typed, t.reply) for t in read_transcript(write(*lines)).turns] == turns


@pytest.mark.parametrize(("line", "cause"), [
    ({"role": "robot", "content": "a"},         "bad_role"),
    ({"role": ["user"], "content": "a"},        "bad_role"),
    ({"content": "a"},                          "bad_role"),
    ({"role": "user", "text": "a"},             "bad_content"),
    ({"role": "assistant", "text": "a"},        "bad_content"),
    (user(None),                                "bad_content"),
    (user(7),                                   "bad_content"),
    (user([{"type": "text", "text": 7}]),       "bad_content"),
    (b'{"role": "user", "content": "\xe9"}\n',  "encoding"),
])  # fmt: skip
def test_a_bad_line_is_named(write, line, cause):
    with pytest.raises(InputError, match="Line 3 ") as caught:
        read_transcript(write(user("a"), b"\n", line))
    assert caught.value.key == f"transcript.{cause}"


@pytest.mark.parametrize(("stamp", "time", "notes"), [
    ("2026-03-01T09:30:00Z",      datetime(2026, 3, 1, 9, 30, tzinfo=UTC),   0),
    ("2026-03-01T17:30:00+08:00", datetime(2026, 3, 1, 9, 30, tzinfo=UTC),   0),
    ("2026-03-01 09:30",          datetime(2026, 3, 1, 9, 30).astimezone(),  0),
    (None,                        None,                                      0),
    ("01/03/2026",                None,                                      1),
    (1772357400,                  None,                                      1),
])  # fmt: skip
def test_timestamps(write, stamp, time, notes):
    transcript = read_transcript(write(user("a", timestamp=stamp)))
    assert (transcript.turns[0].time, len(transcript.notes)) == (time, notes)


def test_an_id_comes_from_the_path_and_the_lines_up_to_it(write):
    start = [user("a"), assistant("b"), user("a")]
    first, second = ids(write(*start))
    assert first != second
    assert ids(write(*start, assistant("c"), user("d")))[:2] == [first, second]
    assert [name in (first, second) for name in ids(write(user("a"), assistant("B"), user("a")))] == [True, False]
    assert first not in ids(write(*start, name="copy.jsonl"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_link_gives_the_same_ids(write, tmp_path):
    (tmp_path / "link").symlink_to(path := write(user("a")))
    assert ids(tmp_path / "link") == ids(path)


def test_handled_turns_are_not_scanned(write, monkeypatch):
    path = write(user("old"), user("new"))
    handled, scanned = ids(path)[:1], []
    monkeypatch.setattr(redaction, "redact", lambda text: scanned.append(text) or text)
    read_transcript(path, handled)
    assert "new" in scanned
    assert "old" not in scanned
