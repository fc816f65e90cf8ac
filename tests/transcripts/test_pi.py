import hashlib

import pytest

from dreamward.transcripts.read import read_transcript

HEADER = {"type": "session", "id": "s", "timestamp": "2026-01-01T10:00:00Z", "cwd": "/shop"}


def message(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def user(text, **fields):
    return {**message("user", text), **fields}


def chain(*entries, day=1):
    """Each entry's id is its position, and its parent the one before, unless it says otherwise."""
    time = f"2026-01-{day:02}T10:00:00Z"
    return [
        {"id": str(n), "parentId": str(n - 1) if n else None, "timestamp": time, **e} for n, e in enumerate(entries)
    ]


@pytest.fixture
def read(write):
    return lambda *entries: read_transcript(write(HEADER, *chain(*entries)))


def typed(transcript):
    return [turn.typed for turn in transcript.turns]


@pytest.mark.parametrize(("entry", "expected"), [
    (user('<file name="/a">\nx\n</file>\n<file name="/b"></file>\nmine'),  ["mine"]),
    (user('<file name="/a">\n</file>\nx\n<file name="/b">\n</file>\nmine'), ["mine"]),  # the file holds both tags
    (user('<skill name="s" location="/s">\nx\n</skill>\n\nmine'),          ["mine"]),
    (user('<skill name="s" location="/s">\nx\n</skill>'),                  []),
    (user('<file name="/a">\nx'),                                          []),
    (user("Close each <file> tag"),                                        ["Close each <file> tag"]),
    (user([{"type": "image", "data": "x"}]),                               []),
    (message("bashExecution", "x", output="x"),                            []),
    (message("custom", "x"),                                               []),
    ({"type": "custom_message", "content": "x"},                           []),
    ({"type": "branch_summary", "summary": "x"},                           []),
])  # fmt: skip
def test_what_counts_as_typed(read, entry, expected):
    assert typed(read(entry)) == expected


@pytest.mark.parametrize("sent", ["x", " x\n", "\ufeff x"])  # the extension hashes what JavaScript's trim() leaves
def test_a_prompt_that_our_extension_marks_as_queued_is_not_typed(read, sent):
    mark = {"type": "custom", "customType": "dreamward-queued", "data": {"sha256": hashlib.sha256(b"x").hexdigest()}}
    assert typed(read(mark, user("a"), user(sent), user("b"), user("x"))) == ["a", "b", "x"]


@pytest.mark.parametrize(("last", "expected", "notes"), [
    (user("c", parentId="0"),    ["a", "c"],      1),
    (user("c", parentId=None),   ["c"],           1),
    (user("c", parentId="lost"), ["a", "b", "c"], 0),
    (user("c", parentId="2"),    ["a", "b", "c"], 0),  # its own parent
    ({"type": "branch_summary", "parentId": "0"}, ["a"], 1),
])  # fmt: skip
def test_only_the_standing_branch_is_read(read, last, expected, notes):
    transcript = read(user("a"), user("b"), last)
    assert (typed(transcript), len(transcript.notes)) == (expected, notes)


def test_ids_outlast_a_fork_and_an_upgrade_and_differ_between_conversations(write):
    def ids(header, entries):
        return [turn.id for turn in read_transcript(write(header, *entries)).turns]

    entries = chain(user("a"), user("a"))
    original = ids(HEADER, entries)
    assert len(set(original)) == 2
    assert ids({**HEADER, "id": "fork", "parentSession": "/s.jsonl"}, entries) == original
    assert ids(HEADER, [{key: e[key] for key in ("type", "timestamp", "message")} for e in entries]) == original
    assert not {*ids({**HEADER, "id": "other"}, chain(user("a"), user("a"), day=2))} & {*original}


@pytest.mark.parametrize(("cwd", "name", "path", "failed", "wrote"), [
    ("/shop",     "write", "a.md",     False, ("/shop/a.md",)),
    ("/shop",     "edit",  "@../a.md", False, ("/a.md",)),
    ("C:\\shop",  "edit",  "x/a.md",   False, ("C:\\shop\\x\\a.md",)),
    ("",          "edit",  "a.md",     False, ()),
    ("/shop",     "edit",  "a.md",     True,  ()),
    ("/shop",     "read",  "a.md",     False, ()),
])  # fmt: skip
def test_wrote(write, cwd, name, path, failed, wrote):
    call = message("assistant", [{"type": "toolCall", "id": "c", "name": name, "arguments": {"path": path}}])
    result = message("toolResult", "x", toolCallId="c", isError=failed)
    [turn] = read_transcript(write({**HEADER, "cwd": cwd}, *chain(user("q"), call, result))).turns
    assert (turn.calls, turn.wrote) == ((f"{name} {path}",), wrote)
