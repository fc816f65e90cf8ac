from pathlib import Path

import pytest

from dreamward.memory.folder import Snapshot
from dreamward.memory.lint import warnings_for
from support.world import topic

GOOD = topic("Short.")


@pytest.mark.parametrize(("files", "written", "told"), [
    ({"a.md": GOOD},                                  "a.md",                []),
    ({"a.md": "No head."},                            "a.md",                ["no description"]),
    ({"a.md": topic("x", description="")},            "a.md",                ["no description"]),
    ({"a.md": GOOD, "b.md": "No head."},              "a.md",                []),  # not its doing
    ({"a.md": topic("字" * 1400)},                    "a.md",                ["4096 bytes"]),
    ({"a.md": topic("x\n" * 200)},                    "a.md",                ["200 lines"]),
    ({"a-2.md": GOOD},                                "a-2.md",              ["continuation of a.md"]),
    ({"a.md": GOOD, "a-2.md": GOOD, "a-3.md": GOOD},  "a-3.md",              ["continuation of a.md"]),
    ({"python-3.md": GOOD},                           "python-3.md",         []),
    ({"plan-2026-03-02.md": GOOD},                    "plan-2026-03-02.md",  []),
    ({"daily/2026-03-02.md": "x\n" * 300},            "daily/2026-03-02.md", []),
    ({"MEMORY.md": "x\n" * 200},                      "MEMORY.md",           []),
    ({"MEMORY.md": "x\n" * 203, "a.md": GOOD},        "a.md",                ["3 line(s) are left out"]),
    ({"MEMORY.md": "x" * 25_001},                     "MEMORY.md",           ["25001 bytes"]),
    ({},                                              "deleted.md",          []),
])  # fmt: skip
def test_warnings(files, written, told):
    warnings = warnings_for(Snapshot(Path(), files), [written])
    assert [words in warning for words, warning in zip(told, warnings, strict=True)] == [True] * len(told)
