"""One new turn at ten times the usual size, against the usual size. Medians of alternating turns, by processor time.

All earlier runs are from today, and the last dream was two hours ago. Name a folder to keep the scenes for the next
time, and after it some words to measure only the ways that have one in their name.
"""

import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from dream_scale import fill
from hook_speed import ends_by_itself
from measure import PROGRAM, ROOT, Cost, cost_of, report

from dreamward.jobs import spool
from dreamward.memory.locks import claude_code as consolidate_lock
from dreamward.memory.run import Change, Run
from dreamward.memory.store import Memory

sys.path.append(str(ROOT / "tests"))
from support.server import ScriptedModel, call, operations

USUAL = {"memories": 500, "megabytes": 20, "runs": 1000}
ROUNDS = 5


class Desk:
    def __init__(self, scratch: Path, times: int) -> None:
        self.scratch, self.log, self.tip = scratch, scratch / "log.jsonl", scratch / "last-record"
        if not self.tip.exists():
            self._fill(times)
        (lock := scratch / "memory" / consolidate_lock.NAME).touch()
        os.utime(lock, (time.time() - 7200,) * 2)
        notes = [set(file.read_text().split()) for file in scratch.glob("memory/note*.md")]
        holders = Counter(word for note in notes for word in note if word.isalpha())
        self.common = min(sorted(holders), key=lambda word: abs(holders[word] - len(notes) / 4))
        """A word that a quarter of the memories hold."""

    def _fill(self, times: int) -> None:
        self.scratch.mkdir(parents=True)
        self.tip.write_text("0")
        fill(self.scratch / "memory", USUAL["memories"] * times)
        for file in (self.scratch / "memory").iterdir():
            os.utime(file, (time.time() - 3600,) * 2)
        self.cost("config", "memory.directory", str(self.scratch / "memory"))
        index = Change("MEMORY.md", self.index(), self.index())
        with self.memory() as memory, memory.ledger.transaction():
            for number in range(USUAL["runs"] * times):
                changes = [Change(f"old{number}.md", None, f"Fact {number}.")] * (number % 10 == 0)
                changes += [index] * (number % 100 == 0)
                status = "committed" if changes else "skipped"
                memory.ledger.save(Run("extract", status=status, changes=changes, conversation=f"c{number // 20}"))
                memory.ledger.mark_handled("extract", [f"{number:032}"])
        for number in range(USUAL["megabytes"] * times * 10):
            self.say(f"Fix test {number}.", "A line of the build's output.\n" * 3200)
        self.by_worker("Go on.")

    def memory(self) -> Memory:
        os.environ["DREAMWARD_HOME"] = str(self.scratch / "state")
        return Memory(self.scratch / "memory")

    def index(self) -> str:
        return (self.scratch / "memory/MEMORY.md").read_text(encoding="utf-8")

    def say(self, typed: str, output: str = "") -> None:
        result, last = [{"type": "tool_result", "tool_use_id": "1", "content": output}], int(self.tip.read_text())
        with self.log.open("a", encoding="utf-8") as file:
            for number, (kind, content) in enumerate((("user", typed), ("user", result), ("assistant", "Done.")), last):
                record = {"type": kind, "uuid": f"u{number + 1}", "parentUuid": f"u{number}"}
                record |= {"sessionId": "s", "cwd": str(self.scratch), "timestamp": datetime.now(UTC).isoformat()}
                file.write(json.dumps(record | {"message": {"role": kind, "content": content}}) + "\n")
        self.tip.write_text(str(last + 3))

    def cost(self, *arguments: str) -> Cost:
        return cost_of([PROGRAM, *arguments], self.scratch)

    def by_worker(self, typed: str, *variables: str) -> Cost:
        self.say(typed)
        os.environ["DREAMWARD_HOME"] = str(self.scratch / "state")
        spool.drop(str(self.scratch), {"kind": "turn", "log": str(self.log), "size": self.log.stat().st_size})
        argv = ["env", *variables, sys.executable, "-P", "-m", "dreamward.jobs.worker", self.scratch]
        return cost_of(argv, self.scratch)

    def by_command(self, typed: str) -> Cost:
        self.say(typed)
        return self.cost("extract", str(self.log))

    def by_model(self, rule: str, with_tools: bool) -> Cost:
        model, write = ScriptedModel(), {"path": f"{rule.split()[2]}.md", "content": rule, "quote": rule}
        calls = [[call("memory_list"), call("memory_search", query=rule)], [call("memory_write", **write)]]
        model.will(*calls if with_tools else [operations({"op": "write"} | write)])
        self.cost("config", "driver", "tools" if with_tools else "proposals")
        variables = [f"{name}={value}" for name, value in model.environment.items()]
        cost = self.by_worker(f"From now on {rule}.", *variables, "DREAMWARD_MODEL=ollama:m")
        model.close()
        return cost

    def start(self) -> Cost:
        """What the host waits for."""
        event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(self.scratch)}
        (sent := self.scratch / "event.json").write_text(json.dumps(event | {"session_id": made_up()}))
        cost = cost_of([f"{PROGRAM}-hook", "claude-code"], self.scratch, sent)
        assert ends_by_itself(Path(f"worker {self.scratch}"))
        return cost

    def subject(self) -> str:
        return f"use {made_up()} for {self.common} {made_up()}ing"

    def outcome(self) -> str:
        with self.memory() as memory:
            run = memory.ledger.newest(1)[0]
        return "replaced" if run.status == "committed" and any(c.op == "delete" for c in run.changes) else run.status


def made_up() -> str:
    return "".join(random.choice("chjqwx") + random.choice("aiou") for _ in range(3)) + "x"


WAYS: list[tuple[str, str, Callable[[Desk, str], Cost]]] = [
    ("skipped by the gate", "skipped", lambda desk, _: desk.by_worker("Go on.")),
    ("a new rule", "committed", lambda desk, uses: desk.by_worker(f"From now on always {uses}.")),
    ("a repeated rule", "unchanged", lambda desk, uses: desk.by_worker(f"From now on always {uses}.")),
    ("a replaced rule", "replaced", lambda desk, uses: desk.by_worker(f"From now on never {uses}.")),
    ("a suggestion", "held", lambda desk, _: desk.by_worker(f"We {desk.subject()}.")),
    ("the extract command", "committed", lambda desk, _: desk.by_command(f"From now on always {desk.subject()}.")),
    ("scripted model, proposals", "committed", lambda desk, _: desk.by_model(f"always {desk.subject()}", False)),
    ("scripted model, tools", "committed", lambda desk, _: desk.by_model(f"always {desk.subject()}", True)),
    ("start of a conversation", "", lambda desk, _: desk.start()),
]


def main(folder: Path, words: list[str]) -> bool:
    desks, met = [Desk(folder / "usual", 1), Desk(folder / "large", 10)], True
    subjects = [f"use {made_up()} for {{}} {made_up()}ing" for _ in range(ROUNDS)]
    for name, outcome, way in (way for way in WAYS if any(word in way[0] for word in words or [""])):
        costs: list[list[Cost]] = [[], []]
        for subject in subjects:
            for desk, its in zip(desks, costs, strict=True):
                its.append(way(desk, subject.format(desk.common)))
                assert not outcome or desk.outcome() == outcome, (name, desk.outcome())
        usual, large = (median(cost.processor for cost in its) for its in costs)
        waits = ", then ".join(f"{median(cost.seconds for cost in its):.2f} s" for its in costs)
        peak = max(cost.megabytes for cost in costs[1])
        title = f"{name}: {usual:.2f} s, then {large:.2f} s"
        met &= report(title, f"{large / usual:.2f}", "at most 2", large <= 2 * usual)
        met &= report(f"  by the clock {waits}; peak memory", f"{peak:.0f} MB", "under 300", peak < 300)
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(Path(*sys.argv[1:2] or [name]).resolve(), sys.argv[2:]))
