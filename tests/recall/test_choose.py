import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from dreamward.memory.search import cache, index, update
from dreamward.recall import choose as choosing
from support.world import token, topic, write

FILES = {
    "pnpm.md": topic("Never npm.", "pnpm", "Install with pnpm"),
    "tests.md": topic("A mocked test hid a failing migration.", "tests", "Tests use a real database"),
    "zh.md": topic("其他时间上线需要审批。", "zh", "每周三晚上发版"),
    "MEMORY.md": "- [Pnpm](pnpm.md) — pnpm\nThe printer is a Kyocera.\n",
    "daily/2026-03-01.md": "Talked of pnpm, and of the Kyocera.\n",
}
LOG = "2026-03-01 10:00:01 INFO connected to database\n2026-03-01 10:00:02 ERROR test failed with status 500\n"


@pytest.fixture
def choose(world):
    write(world.memory, FILES)
    return lambda prompt, given=(), limit=5: choosing.choose(str(world.memory), str(world.home), prompt, given, limit)


@pytest.mark.parametrize(("prompt", "paths"), [
    ("should I use pnpm?",        ["pnpm.md"]),
    ("add lodash with npm",       ["pnpm.md"]),
    ("can we mock the db?",       ["tests.md"]),
    ("下次发版是什么时候",        ["zh.md"]),
    ("帮我安装依赖",              ["pnpm.md"]),
    pytest.param(LOG * 5000 + "is this because of pnpm?", ["pnpm.md"], id="a question after a log"),
    pytest.param(LOG, [], id="a log"),
    ("thanks",                    []),
    ("go on",                     []),
    ("fix the failing test",      []),
    ("好的，继续",                []),
    ("where is the Kyocera?",     []),  # only in the index and a journal
    ("",                          []),
    ('" OR * \0 \ud800',          []),
])  # fmt: skip
def test_what_a_prompt_recalls(choose, prompt, paths):
    assert [recalled.path for recalled in choose(prompt)] == paths


def test_a_memory_comes_whole_and_once_until_it_changes(world, choose):
    [first] = choose("pnpm")
    assert first.text == "Install with pnpm\n\nNever npm."
    assert first.modified == pytest.approx((world.memory / "pnpm.md").stat().st_mtime, abs=0.001)
    (world.memory / "pnpm.md").touch()
    assert choose("pnpm", {first.key}) == []
    write(world.memory, {"pnpm.md": topic(f"The key is {token()}.", "pnpm", "Install with pnpm")})
    [second] = choose("pnpm", {first.key})
    assert "The key is [REDACTED:" in second.text
    assert token() not in second.text


@pytest.mark.parametrize(("limit", "count"), [(5, 5), (2, 2), (0, 0)])
def test_the_limit(world, choose, limit, count):
    write(world.memory, {f"k{n}.md": topic(f"Rule {n}.", description="Kafka") for n in range(8)})
    assert len(choose("kafka", limit=limit)) == count


def test_with_no_time_to_index_it_reads_the_likeliest_files_and_goes_on_next_time(world, choose, monkeypatch):
    world.fill(60)
    monkeypatch.setattr(choosing, "INDEXING_SECONDS", 0)
    for count, (prompt, path) in enumerate([("pnpm install", "pnpm.md"), ("发版", "zh.md")], start=1):
        assert [recalled.path for recalled in choose(prompt)] == [path]
        with closing(sqlite3.connect(world.home / cache.FOLDER / index.NAME)) as database:
            assert database.execute("SELECT count(*) FROM files").fetchone() == (count * update.AT_LEAST,)


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_index_neither_stops_it_nor_gives_old_text(world, choose, lock):
    choose("pnpm")
    (world.memory / "pnpm.md").unlink()
    with closing(sqlite3.connect(world.home / cache.FOLDER / index.NAME)) as other:
        other.execute(f"BEGIN {lock}")
        assert (choose("pnpm"), len(choose("发版"))) == ([], 1)


def test_a_damaged_index_or_a_missing_folder_is_no_failure(world, choose):
    write(world.home, {f"{cache.FOLDER}/{index.NAME}": "no database" * 500})
    assert len(choose("pnpm")) == 1
    for folder in (world.root / "missing", world.memory / "pnpm.md"):
        assert choosing.choose(str(folder), str(world.home), "pnpm", ()) == []


def test_on_an_unchanged_folder_it_imports_nothing_slow(world, choose, monkeypatch):
    write(world.memory, {"huge.md": "A long story. " * 20_000})  # which only a search or the worker reads
    monkeypatch.setattr(choosing, "INDEXING_SECONDS", 60)
    choose("pnpm")
    code = (
        "import sys; before = set(sys.modules); from dreamward.recall.choose import choose;"
        "assert choose(*sys.argv[1:], 'pnpm 安装', ()); print(*set(sys.modules) - before)"
    )
    done = subprocess.run([sys.executable, "-c", code, world.memory, world.home], capture_output=True, check=True)
    slow = {"dataclasses", "pathlib", "typing", "tomllib", "regex", "yaml", "hashlib", "dreamward.policies"}
    assert slow & set(done.stdout.decode().split()) == set()
