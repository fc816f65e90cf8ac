"""Verdicts a second on the labelled commands, and a confined command against a plain spawn."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import anyio
from measure import PROGRAM, ROOT, cost_of, report

from dreamward.policies.reads import Scope
from dreamward.policies.shell.commands import CommandPolicy
from dreamward.sandbox.kernel.job import Job
from dreamward.sandbox.kernel.process import run_job
from dreamward.sandbox.kernel.wall import find_program, kernel_wall
from dreamward.settings.schema import Settings

ROUNDS = 25
FILES = [
    "project/README.md",
    "project/src/app.py",
    "project/.env",
    "memory/MEMORY.md",
    "memory/old.md",
    "memory/archive/2026-01-02.md",
]


def verdicts(scratch: Path) -> bool:
    """Through the command line, start-up included; then each command once, when nothing is cached yet."""
    for path in FILES:
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_text("text\n")
    cases = "".join(file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("fixtures/policy/*.jsonl")))
    for name in ("project", "memory", "outside"):
        cases = cases.replace(f"{{{name}}}", json.dumps(str(scratch / name))[1:-1])
    (scratch / "batch").write_text(cases * ROUNDS, encoding="utf-8")
    argv = [PROGRAM, "policy", "check", "--batch", "--project", "project", "--memory-dir", "memory"]
    count, before = cases.count("\n") * ROUNDS, os.times()
    rate = count / cost_of([*argv], scratch, scratch / "batch").seconds
    busy = sum(os.times()[2:4]) - sum(before[2:4])  # other load on the machine changes this far less
    report("verdicts a second of processor time, in a batch", f"{count / busy:,.0f}")
    commands = [json.loads(line)["command"] for line in cases.split("\n") if line]
    policy = CommandPolicy(Scope(scratch / "project", scratch / "memory", Settings()), may_delete=True)
    start = time.perf_counter()
    first = len(list(map(policy.judge, commands))) / (time.perf_counter() - start)
    met = report("verdicts a second, in a batch", f"{rate:,.0f}", "at least 2,000", rate >= 2000)
    return met & report("verdicts a second, at first sight", f"{first:,.0f}", "at least 2,000", first >= 2000)


async def spawns(scratch: Path) -> bool:
    wall, file = kernel_wall(), scratch / "project/README.md"
    if isinstance(wall, str):
        sys.exit(f"No wall here: {wall}")
    argv = [find_program("cat") or "cat", str(file)]
    plain, confined = [], []
    for _ in range(500):
        start = time.perf_counter()
        subprocess.run(argv, capture_output=True, check=True)
        middle = time.perf_counter()
        assert (await run_job(wall, Job(argv, scratch, [file], [scratch]))).output == "text\n"
        plain.append(middle - start)
        confined.append(time.perf_counter() - middle)
    ratio = median(confined) / median(plain)
    report("subprocess.run of cat", f"{median(plain) * 1000:.2f} ms")
    report(f"the same under {wall.name}", f"{median(confined) * 1000:.2f} ms")
    return report("ratio", f"{ratio:.2f}", "at most 2", ratio <= 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not (verdicts(Path(folder).resolve()) & anyio.run(spawns, Path(folder).resolve())))
