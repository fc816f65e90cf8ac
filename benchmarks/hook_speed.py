"""The hook at each event, against an empty Python. Medians of alternating runs, each with no worker alive."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import PROGRAM, ROOT, cost_of, report

ROUNDS = 41
IDLE_SECONDS = 30
MEMORIES = 5000
FILLER = (ROOT / "docs/helpers.md").read_text(encoding="utf-8").encode("ascii", "ignore").decode().split()


def ends_by_itself(scratch: Path) -> bool:
    deadline = time.monotonic() + IDLE_SECONDS
    while str(scratch) in subprocess.run(["ps", "-eww", "-o", "args="], capture_output=True, text=True).stdout:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def ratio_of(scratch: Path, **payload: str) -> tuple[float, float, int]:
    """The hook's seconds, their ratio to an empty Python's, and how often a process stayed."""
    log = ROOT / "fixtures/claude-code/transcript.jsonl"
    sent = scratch / "payload.json"
    hooks, empties, stayed = [], [], 0
    for number in range(ROUNDS):
        known = {"cwd": str(scratch), "session_id": "one", "transcript_path": str(log)}
        sent.write_text(json.dumps(known | {key: text.format(number) for key, text in payload.items()}))
        empties.append(cost_of([sys.executable, "-c", "pass"], scratch).seconds)
        hooks.append(cost_of([f"{PROGRAM}-hook", "claude-code"], scratch, sent).seconds)
        stayed += not ends_by_itself(scratch)
    return median(hooks), median(hooks) / median(empties), stayed


def with_recall(scratch: Path) -> tuple[float, float, int]:
    """Each prompt is about another memory, as one is recalled only once."""
    memory, words = scratch / "memory", random.Random(1)
    memory.mkdir()
    for number in range(MEMORIES):
        body = f"Service srv{number} listens on port {8000 + number}. " + " ".join(words.choices(FILLER, k=60))
        text = f"---\nname: srv{number}\ndescription: The port of srv{number}\ntype: project\n---\n{body}\n"
        (memory / f"srv{number}.md").write_text(text)
    cost_of([PROGRAM, "config", "memory.directory", memory], scratch)
    cost_of([PROGRAM, "search", "port"], scratch)  # the worker would have built the index
    measured = ratio_of(scratch, hook_event_name="UserPromptSubmit", prompt="Which port does srv{} listen on?")
    assert len(json.loads(next(scratch.glob("state/state/hook/recalled-*")).read_text())["keys"]) >= ROUNDS
    return measured


def main() -> bool:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        seconds, ratio, stayed = ratio_of(scratch, hook_event_name="Stop", last_assistant_message="")
        assert "pnpm" in next(scratch.glob("state/projects/*/MEMORY.md")).read_text(encoding="utf-8")
        starting = ratio_of(scratch, hook_event_name="SessionStart", source="startup")
    with tempfile.TemporaryDirectory() as name:
        prompting = with_recall(Path(name))
    report("start of a conversation", f"{starting[0] * 1000:.0f} ms")
    report(f"prompt, with recall from {MEMORIES} memories", f"{prompting[0] * 1000:.0f} ms")
    met = report("  ratio to python -c pass", f"{prompting[1]:.2f}", "at most 8", prompting[1] <= 8)
    report("end of a turn", f"{seconds * 1000:.0f} ms")
    met &= report("  ratio to python -c pass", f"{ratio:.2f}", "at most 2.5", ratio <= 2.5)
    return met & report("processes that stayed when idle", str(stayed), "0", not stayed)


if __name__ == "__main__":
    sys.exit(not main())
