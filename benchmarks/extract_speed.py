"""An embedded `extract` of one turn, against importing pydantic-ai. Medians of alternating runs."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import PROGRAM, cost_of, report


def main() -> bool:
    extracts, imports = [], []
    for _ in range(11):
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            turn = {"role": "user", "content": "From now on always use pnpm in this repo, never npm."}
            (scratch / "turn.jsonl").write_text(json.dumps(turn) + "\n")
            extracts.append(cost_of([PROGRAM, "extract", "turn.jsonl", "--memory-dir", "memory"], scratch))
            assert "pnpm" in (scratch / "memory/MEMORY.md").read_text(encoding="utf-8")
            imports.append(cost_of([sys.executable, "-c", "import pydantic_ai"], scratch))
    ours, theirs = (median(cost.seconds for cost in costs) for costs in (extracts, imports))
    peak = max(cost.megabytes for cost in extracts)
    report("extract, one turn", f"{ours:.2f} s")
    report("import pydantic_ai", f"{theirs:.2f} s")
    return report("ratio", f"{ours / theirs:.2f}", "under 1", ours < theirs) & report(
        "peak memory", f"{peak:.0f} MB", "under 250", peak < 250
    )


if __name__ == "__main__":
    sys.exit(not main())
