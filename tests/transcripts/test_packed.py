import json
import tracemalloc
from pathlib import Path

import pytest

from dreamward.settings.errors import InputError
from dreamward.transcripts.packed import zstd
from dreamward.transcripts.read import read_transcript

FIXTURES = Path(__file__).parents[2] / "fixtures"
SESSION = (FIXTURES / "dsh/session.jsonl.zstd").read_bytes()
PROMPT = {"type": "user/message", "data": {"id": "new", "content": "a", "source": {"kind": "user"}}}
FRAME = zstd.compress(json.dumps(PROMPT).encode() + b"\n", options={zstd.CompressionParameter.checksum_flag: 1})


@pytest.mark.parametrize("host", ["claude-code", "codex", "dsh", "pi"])
@pytest.mark.parametrize("frame_size", [100, 100_000])
def test_packing_changes_nothing(write, host, frame_size):
    path = FIXTURES / host / "transcript.jsonl"
    text = path.read_bytes()
    frames = (zstd.compress(text[start : start + frame_size]) for start in range(0, len(text), frame_size))
    assert read_transcript(write(*frames)) == read_transcript(path)


def test_a_last_frame_cut_at_any_byte_waits(write):
    expected = read_transcript(write(SESSION)).turns
    for length in range(1, len(FRAME)):
        transcript = read_transcript(write(SESSION, FRAME[:length]))
        assert transcript.turns == expected
        assert ["half written" in note for note in transcript.notes] == [True]
    assert read_transcript(write(SESSION, FRAME)).turns[-1].id == "new"


@pytest.mark.parametrize("damage", [b"\0" * 20, FRAME[:-4] + b"\0" * 4], ids=["zeros", "checksum"])
def test_turns_before_a_damaged_frame_are_read(write, damage):
    transcript = read_transcript(write(SESSION, damage, FRAME))
    assert len(transcript.turns) == 2
    assert ["damaged zstd frame" in note for note in transcript.notes] == [True]


@pytest.mark.parametrize("language", ["en_US.UTF-8", "zh_CN.UTF-8"])
@pytest.mark.parametrize(("content", "cause"), [
    (FRAME[:10],                             "no_whole_line"),
    (FRAME[:4] + b"\xff" * 40,               "damaged_frame"),
    (zstd.compress(b""),                     "empty"),
    (zstd.compress(b"\x89PNG\0"),            "binary"),
    (zstd.compress(b"a" * (8 << 20)) * 1000, "too_large"),
], ids=lambda value: value if isinstance(value, str) else "")  # fmt: skip
def test_a_refusal_names_its_cause_and_takes_little_memory(write, monkeypatch, language, content, cause):
    monkeypatch.setenv("LC_ALL", language)
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as caught:
            read_transcript(write(content))
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()
    assert caught.value.key == f"transcript.{cause}"
