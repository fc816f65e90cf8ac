"""The reading order in docs/security.md stays complete and honest."""

import re

import pytest

from support.world import ROOT

SECTION = (ROOT / "docs/security.md").read_text(encoding="utf-8").partition("## Reading the code")[2].split("\n## ")[0]
PARTS = re.findall(r"(?m)^\|.*\| (`.*) \| (\d+) \|$", SECTION)


def modules(names):
    paths = [ROOT / name for name in names]
    files = [file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])]
    return sorted(file for file in files if file.suffix == ".py" and file.name != "__init__.py")


def test_each_module_of_the_two_rooms_is_in_one_part():
    assert modules(re.findall("`(.+?)`", " ".join(files for files, _ in PARTS))) == modules(["policies", "sandbox"])


@pytest.mark.parametrize(("files", "lines"), PARTS)
def test_each_size_is_right_to_a_tenth(files, lines):
    counted = sum(file.read_bytes().count(b"\n") for file in modules(re.findall("`(.+?)`", files)))
    assert int(lines) == pytest.approx(counted, rel=0.1)
