"""What is said before any work begins, and the example."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest

from dreamward import DreamwardError, Fleet, Memories
from support.temporal import free_port, needs_temporal, tell
from support.world import ROOT, run_cli, token, write

pytest.importorskip("temporalio")


@pytest.mark.parametrize(("flags", "code", "cause"), [
    ("--shard 0/2",                                          2, "Add --temporal"),
    ("--take-over",                                          2, "--take-over is for"),
    ("--temporal {free}",                                    2, "--root DIR"),
    ("--temporal {free} --root r --memory-dir m",            2, "leave out --memory-dir"),
    ("--temporal {free} --root r --shard 2/2",               2, "names no shard"),
    ("--temporal {free} --root r --shard 1",                 2, "names no shard"),
    ("--temporal {free} --root r --jobs 0",                  2, "--jobs"),
    ("--temporal {free} --root r --settings missing.toml",   2, "no settings file"),
    ("--temporal {free} --root r --settings misspelt.toml",  2, "limits.daily_requests"),
    ("--temporal {free} --root r --settings no-model.toml",  2, "nobody:nothing"),
    ("--temporal {free} --root r --project missing",         2, "missing"),
    ("--temporal {free} --root misspelt.toml",               1, "misspelt.toml"),
    ("--temporal= --root r",                                 2, "HOST:PORT"),
    ("--temporal http://me:word@{free} --root r",            2, "HOST:PORT"),
    ("--temporal {free} --root r --settings windows.toml",   1, "cannot be used"),  # so the file was read
])  # fmt: skip
def test_a_worker_that_cannot_start_says_why(tmp_path, monkeypatch, flags, code, cause):
    monkeypatch.chdir(tmp_path)
    files = {"misspelt.toml": "limits.daily_request = 1", "no-model.toml": "model = 'nobody:nothing'"}
    write(tmp_path, files | {"windows.toml": "\ufeff# 设置\r\n\r\nmodel = 'embedded'"})
    outcome = run_cli("worker", *flags.format(free=f"127.0.0.1:{free_port()}").split())
    assert (outcome.code, len(outcome.err.splitlines())) == (code, 1)
    assert cause in outcome.err


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "temporalio", None)
    address = f"127.0.0.1:{free_port()}"
    assert 'uv tool install ".[temporal]"' in run_cli("worker", "--temporal", address).err
    with pytest.raises(DreamwardError, match=r"\[temporal\]"):
        Fleet(address)


def test_a_damaged_profile_is_not_quoted(tmp_path, monkeypatch):
    write(tmp_path, {"temporal.toml": '[profile.default]\napi_key = "open sesame\n'})
    monkeypatch.setenv("TEMPORAL_CONFIG_FILE", str(tmp_path / "temporal.toml"))
    with pytest.raises(DreamwardError, match="configuration cannot be read") as caught:
        Fleet(f"127.0.0.1:{free_port()}")
    assert "sesame" not in str(caught.value)


def test_turns_that_never_reach_the_server_are_counted_at_the_close(monkeypatch, caplog):
    monkeypatch.setattr("dreamward.jobs.fleet.client.CLOSING_SECONDS", 0.3)
    monkeypatch.setenv("TEMPORAL_API_KEY", token())
    fleet = Fleet(f"127.0.0.1:{free_port()}")
    tell(fleet, "a", "one", "two")
    fleet.close()
    assert "2 turn(s) had not reached" in caplog.text
    assert token() not in caplog.text
    with pytest.raises(DreamwardError, match="closed"):
        tell(fleet, "a", "three")


def test_a_fleet_shows_only_what_the_manual_has():
    assert [name for name in dir(Fleet(f"127.0.0.1:{free_port()}")) if name[0] != "_"] == ["close"]
    assert inspect.signature(Memories).parameters["where"].annotation == str | Path | Fleet


def test_the_example():
    needs_temporal()
    done = subprocess.run([sys.executable, ROOT / "examples" / "fleet.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        "user-1: You told me: always book me an aisle seat.",
        "user-2: You told me: always book me a window seat.",
        "after erase: Nothing comes to mind.",
    ]
