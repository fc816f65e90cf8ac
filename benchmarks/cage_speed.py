"""Verdicts a second on the labelled commands, and a confined command against a plain spawn."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import anyio
from measure import PROGRAM, ROOT, cost_of, report

from dreamward.sandbox.job import Job
from dreamward.sandbox.process import run_job
from dreamward.sandbox.wall import find_program, kernel_wall

FILES = [
    "project/README.md",
    "project/src/app.py",
    "project/.env",
    "memory/MEMORY.md",
    "memory/old.md",
    "memory/archive/2026-01-02.md",
]


def verdicts(scratch: Path) -> bool:
    """Through the command line, start-up included."""
    for path in FILES:
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_text("text\n")
    cases = (ROOT / "fixtures/policy/commands.jsonl").read_text(encoding="utf-8")
    for name in ("project", "memory", "outside"):
        cases = cases.replace(f"{{{name}}}", json.dumps(str(scratch / name))[1:-1])
    (scratch / "batch").write_text(cases * 80, encoding="utf-8")
    argv = [PROGRAM, "policy", "check", "--batch", "--project", "project", "--memory-dir", "memory"]
    rate = cases.count("\n") * 80 / cost_of([*argv], scratch, scratch / "batch").seconds
    return report("verdicts a second", f"{rate:,.0f}", "at least 2,000", rate >= 2000)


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
