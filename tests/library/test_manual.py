"""The Python of the manual's pages, run as a reader would: in order, in an empty folder."""

import re

import pytest

from support.app import SEAT, saves
from support.temporal import free_port
from support.world import ROOT


def code_of(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL))


def test_the_library(tmp_path, model, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.will("Noted.", *saves(SEAT), "Nothing to do.")
    exec(code_of("library.md"), names := {})
    assert capsys.readouterr().out.splitlines() == [f"note.md {SEAT}", "unchanged"]
    names["test_a_wish_is_kept"](tmp_path / "of-their-test")


def test_the_fleet():
    """It connects on first use, which the example's test covers."""
    pytest.importorskip("temporalio")
    exec(code_of("fleet.md").replace("localhost:7233", f"127.0.0.1:{free_port()}"), names := {})
    assert names["memories"].of("ann").user_key
