"""What holds for a file of any format: refusals, harmless spellings, damage."""

import codecs
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dreamward.settings.errors import InputError
from dreamward.transcripts.read import read_transcript

FIXTURES = Path(__file__).parents[2] / "fixtures"
SAMPLES = {host: (FIXTURES / host / "transcript.jsonl").read_bytes() for host in ("claude-code", "codex", "dsh", "pi")}
MESSAGES = [{"role": "user", "content": "以后都用 pnpm。"}, {"role": "assistant", "content": "Café."}] * 2
LINES = [json.dumps(message, ensure_ascii=False) for message in MESSAGES]
HEAVY = {"pydantic", "rich", "yaml", "backports.zstd"}
PLAIN = "\n".join(LINES) + "\n"

every_format = pytest.mark.parametrize("clean", [PLAIN.encode(), *SAMPLES.values()], ids=["plain", *SAMPLES])


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_transcript(path)
    assert len(str(caught.value).encode().splitlines()) == 1
    return caught.value.key.removeprefix("transcript.")


@pytest.mark.parametrize("language", ["en_US.UTF-8", "zh_CN.UTF-8"])
@pytest.mark.parametrize(("content", "cause"), [
    (b"",                                                     "empty"),
    (codecs.BOM_UTF8 + b" \r\n\n",                            "empty"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",                        "binary"),
    (gzip.compress(PLAIN.encode(), mtime=0),                  "binary"),
    (PLAIN.encode("utf-16"),                                  "utf16"),
    (PLAIN.encode("utf-16-le"),                               "utf16"),
    (PLAIN.encode("utf-16-be"),                               "utf16"),
    (PLAIN.encode("gbk"),                                     "encoding"),
    (LINES[1].encode("cp1252"),                               "encoding"),
    (json.dumps(MESSAGES).encode(),                           "document"),
    (json.dumps(MESSAGES, indent=2).encode(),                 "document"),
    (json.dumps(MESSAGES[0], indent=2).encode(),              "document"),
    (f"[\n{LINES[0]},\n{LINES[1]}\n]".encode(),               "document"),  # its last element is a valid line
    (f'{{"messages": [\n{LINES[0]}\n]}}'.encode(),            "document"),
    (f"{LINES[0]},\n{LINES[1]}\n".encode(),                   "document"),
    (json.dumps({"messages": MESSAGES}).encode(),             "unknown_shape"),
    (b"role,content\nuser,hello\n",                           "unknown_shape"),
    (b"just some words",                                      "unknown_shape"),
    (b'{"type": "click", "sessionId": "a"}\n42\n',            "unknown_shape"),
    (b'{"a":' * 100_000 + b"1\n",                             "unknown_shape"),
    (b'{"role": "user", "cont',                               "no_whole_line"),
], ids=lambda value: value if isinstance(value, str) else "")  # fmt: skip
def test_wrong_content_names_its_cause(write, monkeypatch, language, content, cause):
    monkeypatch.setenv("LC_ALL", language)
    assert refusal(write(content)) == cause


@pytest.mark.skipif(sys.platform == "win32", reason="needs pipes, devices and links")
@pytest.mark.parametrize(("make", "cause"), [
    (lambda path: None,                        "missing"),
    (lambda path: path.symlink_to("nowhere"),  "missing"),
    (lambda path: path.symlink_to(path),       "unreadable"),
    (lambda path: path.mkdir(),                "directory"),
    (lambda path: os.mkfifo(path),             "special"),
    (lambda path: path.symlink_to(os.devnull), "special"),
])  # fmt: skip
def test_what_is_no_file_names_its_cause(tmp_path, make, cause):
    make(tmp_path / "log")
    assert refusal(tmp_path / "log") == cause


def test_a_name_that_is_not_utf8_can_be_printed(tmp_path):
    assert refusal(tmp_path / "caf\udce9") == "missing"


def test_a_file_without_permission_is_unreadable(write):
    path = write(PLAIN.encode())
    path.chmod(0)
    if os.access(path, os.R_OK):
        pytest.skip("permissions do not bind this user")
    assert refusal(path) == "unreadable"


@every_format
@pytest.mark.parametrize("respell", [
    lambda data: codecs.BOM_UTF8 + data,
    lambda data: data.replace(b"\n", b"\r\n"),
    lambda data: b"\n" + data.replace(b"\n", b"\n\n \n"),
    lambda data: data.replace(b"\n", b" \t\n"),
    lambda data: data.rstrip(),
], ids=["bom", "crlf", "blank-lines", "trailing-space", "no-final-newline"])  # fmt: skip
def test_spelling_changes_neither_turns_nor_ids(write, clean, respell):
    expected = read_transcript(write(clean))
    assert expected.turns
    assert read_transcript(write(respell(clean))) == expected


@every_format
def test_a_last_line_cut_at_any_byte_waits(write, clean):
    expected = read_transcript(write(clean)).turns
    last = LINES[0].encode()
    for length in range(1, len(last)):
        transcript = read_transcript(write(clean, last[:length]))
        assert transcript.turns == expected
        assert ["half written" in note for note in transcript.notes] == [True]


@every_format
@pytest.mark.parametrize("damage", [b'{"type": "us\n', b"\0\0\0\0\n", b"[1]\n", b"null\n"])
def test_a_damaged_line_is_skipped_and_named(write, clean, damage):
    expected = [turn.typed for turn in read_transcript(write(clean)).turns]
    first, *rest = clean.splitlines(keepends=True)
    transcript = read_transcript(write(first, damage, *rest))
    assert [turn.typed for turn in transcript.turns] == expected
    assert ["(line 2)" in note for note in transcript.notes] == [True]


@every_format
def test_handled_turns_are_left_out(write, clean):
    path = write(clean)
    first, *rest = read_transcript(path).turns
    assert list(read_transcript(path, {first.id}).turns) == rest


def test_reading_imports_nothing_heavy():
    code = f"import sys, dreamward.transcripts.read; sys.exit(bool({HEAVY} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
