import json
import shutil

import pytest

from dreamward.memory.state.database import FORMAT
from support.world import FIXTURES, run_cli


class Restored:
    """A release's stored data, byte for byte, as on a new machine: every path that it recorded is gone."""

    def __init__(self, fixture, root):
        self.root, self.home, self.project = root, root / "home", root / "shop"
        shutil.copytree(fixture, root)
        self.project.mkdir()
        about = json.loads((root / "about.json").read_text())
        self.old_root, self.runs = about["root"], about["runs"]
        (self.memory,) = self.home.glob("projects/*-shop")

    def cli(self, *arguments, code=0):
        outcome = run_cli(*arguments, "--project", self.project, "--json")
        assert outcome.code == code, outcome
        return outcome.json

    def in_place(self, *arguments, code=0):
        """On the project's memory folder, where it lies."""
        return self.cli(*arguments, "--memory-dir", self.memory, code=code)

    def log(self, name):
        return self.root / "logs" / f"{name}.jsonl"


@pytest.fixture(params=range(1, FORMAT + 1), ids="format-{}".format)
def restored(request, tmp_path, monkeypatch):
    restored = Restored(FIXTURES / f"state-{request.param}", tmp_path.resolve() / "new machine")
    monkeypatch.setenv("DREAMWARD_HOME", str(restored.home))
    return restored
