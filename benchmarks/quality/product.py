"""Running one case through the real command line, in a scratch folder with settings and history of its own."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

TODAY = datetime(2026, 3, 10, 12, tzinfo=UTC)
DREAMWARD = [sys.executable, "-P", "-c", "from dreamward.cli.main import main; main()"]

Case = dict[str, Any]


class UsageError(Exception):
    """dreamward would not start, so no other case would either."""


@dataclass(frozen=True)
class Outcome:
    run: dict[str, Any]
    seconds: float
    files: dict[str, str]
    """The memory folder after the run."""
    if_approved: dict[str, str]
    """The same, once every held run and suggestion is approved."""


@dataclass(frozen=True)
class Product:
    model: str
    driver: str | None
    gate: bool
    seconds: int

    def run(self, case: Case) -> Outcome:
        with TemporaryDirectory(prefix="dreamward-quality-") as folder:
            scratch = _Scratch(Path(folder), self.seconds)
            if "messages" in case:
                command = ["extract", scratch.write_transcript(case["messages"]), *["--no-gate"] * (not self.gate)]
            else:
                scratch.write_memories(case["files"])
                command = ["dream"]
            started = time.monotonic()
            run = scratch.call(*command, "--model", self.model, *(["--driver", self.driver] if self.driver else []))
            seconds, files = time.monotonic() - started, scratch.memories()
            # The printed run is the one that committed, so suggestions can hide behind it.
            if run["status"] in ("held", "committed"):
                for held in (other for other in reversed(scratch.call("log")) if other["status"] == "held"):
                    scratch.call("approve", held["id"])
            return Outcome(run, seconds, files, scratch.memories())


class _Scratch:
    def __init__(self, root: Path, seconds: int) -> None:
        self._root, self._memory, self._project = root, root / "memory", root / "project"
        for folder in (self._memory, self._project / ".git", root / "home"):
            folder.mkdir(parents=True)
        (root / "home" / "settings.toml").write_text(f"[limits]\nseconds = {seconds}\n", encoding="utf-8")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("DREAMWARD_")}
        self._environment |= {"DREAMWARD_HOME": str(root / "home"), "CLAUDE_CONFIG_DIR": str(root / "claude")}

    def write_transcript(self, messages: Sequence[Mapping[str, str]]) -> str:
        file = self._root / "transcript.jsonl"
        records = ({**message, "timestamp": TODAY.isoformat()} for message in messages)
        file.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
        return str(file)

    def write_memories(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            file = self._memory / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
            os.utime(file, (TODAY.timestamp(), TODAY.timestamp()))

    def memories(self) -> dict[str, str]:
        files = sorted(self._memory.rglob("*.md"))
        return {file.relative_to(self._memory).as_posix(): file.read_bytes().decode() for file in files}

    def call(self, *arguments: str) -> Any:
        command = [*DREAMWARD, *arguments, "--memory-dir", str(self._memory), "--json"]
        done = subprocess.run(command, cwd=self._project, env=self._environment, capture_output=True, encoding="utf-8")
        if done.returncode not in (0, 1) or not done.stdout.strip():
            raise UsageError((done.stderr or done.stdout).strip())
        result = json.loads(done.stdout)
        if "error" in result:
            raise UsageError(result["error"])
        return result
