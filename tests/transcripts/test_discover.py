import os
import sys
from pathlib import Path

import pytest

from dreamward.transcripts.discover import HEAD_BYTES, past_conversations
from dreamward.transcripts.packed import zstd

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the samples hold Unix paths")

FIXTURES = Path(__file__).parents[2] / "fixtures"
CLAUDE, CODEX, PI, DSH = (
    (FIXTURES / h / "transcript.jsonl").read_bytes() for h in ("claude-code", "codex", "pi", "dsh")
)
HOMES = {"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "PI_CODING_AGENT_DIR": ".pi/agent", "DSH_HOME": ".dsh"}
OLDEST_FIRST = {
    ".claude/projects/p/s.jsonl": CLAUDE,
    ".codex/sessions/2026/12/25/rollout-s.jsonl": CODEX,
    ".pi/agent/sessions/p/s.jsonl": PI,
    ".dsh/sessions/p/s/session.jsonl.zstd": (FIXTURES / "dsh/session.jsonl.zstd").read_bytes(),
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in (*HOMES, "PI_CODING_AGENT_SESSION_DIR"):
        monkeypatch.delenv(variable, raising=False)


def found(root, files):
    for name, content in reversed(files.items()):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return [str(path.relative_to(root)) for path in past_conversations(Path("/home/dev/shop").__eq__)]


def test_usual_places_oldest_first(tmp_path):
    assert found(tmp_path, {}) == []
    assert found(tmp_path, OLDEST_FIRST) == list(OLDEST_FIRST)


def test_variables_move_the_places(tmp_path, monkeypatch):
    for variable, name in HOMES.items():
        monkeypatch.setenv(variable, str(tmp_path / "moved" / name))
    assert found(tmp_path / "moved", OLDEST_FIRST) == list(OLDEST_FIRST)


@pytest.mark.parametrize(("name", "content", "is_found"), [
    (".codex/archived_sessions/rollout-s.jsonl",       CODEX,                                              True),
    (".codex/sessions/2026/1/1/rollout-s.jsonl.zst",   zstd.compress(CODEX),                               True),
    (".dsh/sessions/p/s/session.jsonl",                DSH,                                                True),
    (".claude/projects/p/s.jsonl",                     b"damaged\n" + CLAUDE,                              True),
    (".claude/projects/p/s.jsonl",                     b" " * HEAD_BYTES + CLAUDE,                         False),
    (".claude/projects/p/s/subagents/agent-a.jsonl",   CLAUDE,                                             False),
    (".claude/projects/p/agent-a.jsonl",               CLAUDE.replace(b'chain":false', b'chain":true'),    False),
    (".codex/sessions/rollout-s.jsonl",                CODEX.replace(b'source":"user', b'source":"subagent'), False),
    (".dsh/sessions/p/s/session.jsonl",                DSH.replace(b'Depth":0', b'Depth":1'),              False),
    (".pi/agent/sessions/p/s.jsonl",                   PI.replace(b"/shop", b"/other"),                    False),
    (".pi/agent/sessions/p/s.jsonl",                   PI.replace(b"/home/dev/shop", b""),                 False),
    (".pi/agent/sessions/p/s.jsonl",                   b'{"cwd": "/home/dev/shop"}',                       False),
    (".pi/agent/sessions/p/s.jsonl",                   b"",                                                False),
    (".pi/agent/sessions/p/s.jsonl",                   b"\xff\0[" * 100,                                   False),
    (".dsh/sessions/p/s/session.jsonl.zstd",           zstd.compress(DSH)[:20],                            False),
    (".dsh/sessions/p/s/session.jsonl.zstd",           zstd.compress(DSH)[:4] + b"\xff" * 40,              False),
    (".dsh/sessions",                                  b"not a folder",                                    False),
], ids=lambda value: value if isinstance(value, str) else "")  # fmt: skip
def test_which_files_count(tmp_path, name, content, is_found):
    assert found(tmp_path, {name: content}) == [name] * is_found


@pytest.mark.parametrize(("newest", "other", "content"), [
    (".dsh/sessions/p/s/session.v10.jsonl", ".dsh/sessions/p/s/session.v3.jsonl",  DSH),
    (".codex/sessions/rollout-s.jsonl",     ".codex/sessions/rollout-s.jsonl.zst", CODEX),
], ids=["dsh", "codex"])  # fmt: skip
def test_copies_of_a_log_count_once(tmp_path, newest, other, content):
    assert found(tmp_path, {newest: content, other: content}) == [newest]


def test_pipes_and_broken_links_are_passed_over(tmp_path):
    folder = tmp_path / ".claude/projects/p"
    folder.mkdir(parents=True)
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "loop.jsonl").symlink_to("loop.jsonl")
    assert found(tmp_path, OLDEST_FIRST) == list(OLDEST_FIRST)
