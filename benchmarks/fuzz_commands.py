"""A long, seeded fuzz run of the command checker: `fuzz_commands.py [COUNT] [SEED]`. It runs none of the commands.

Labelled commands are mutated and spliced. The checker must answer each quickly, and whatever it allows must name only
listed programs and flags, and only paths inside the roots.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, report

from dreamward.policies.reads import Scope
from dreamward.policies.shell.commands import CommandPolicy
from dreamward.policies.shell.plan import Plan
from dreamward.policies.shell.programs import RULES
from dreamward.settings.schema import Settings

SCRAPS = [
    *"$`'\"\\(){}[]<>|&;*?!#~=\n\t -/.:\0é中\ud800",
    "${",
    "$(",
    "<<",
    "2>&1",
    "../",
    "--",
    " -o ",
    "[[:",
    ".env",
    "link.md",
    ":!",
    ":(top)",
    "..HEAD",
    "@{",
]


def mutated(chance: random.Random, commands: list[str]) -> str:
    text = chance.choice(commands)
    for _ in range(chance.randint(1, 4)):
        cut, other = chance.randint(0, len(text)), chance.choice(commands)
        middle = chance.choice(
            [
                chance.choice(SCRAPS),
                chance.choice(SCRAPS) * chance.choice([2, 50, 2000]),
                f" {chance.choice(other.split() or [''])} ",
                f" && {other}",
                "",
            ]
        )
        text = text[:cut] + middle + text[cut + chance.choice([0, 0, 1, 5]) :]
    return text


def is_sound(plan: Plan, scope: Scope) -> bool:
    for stage in (stage for step in plan for stage in step.stages):
        if not {flag.name for flag in stage.flags} <= set(RULES[stage.rule].flags):
            return False
        for operand in (*stage.operands, stage.stdin, *(flag.value for flag in stage.flags)):
            if operand and operand.path:
                inside = any(map(operand.path.resolve().is_relative_to, scope.roots))
                if not inside or (operand.path.name == ".env" and operand.role not in ("name", "folder")):
                    return False
    return True


def main(root: Path, count: int = 200_000, seed: int = 1) -> bool:
    for path in ("project/README.md", "project/src/app.py", "project/.env", "memory/old.md", "outside/secret.md"):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()
    (root / "memory/link.md").symlink_to(root / "outside/secret.md")
    scope, chance = Scope(root / "project", root / "memory", Settings()), random.Random(seed)
    policy = CommandPolicy(scope, may_delete=True)
    cases = "".join(file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("fixtures/policy/*.jsonl")))
    for name in ("project", "memory", "outside"):
        cases = cases.replace(f"{{{name}}}", str(root / name))
    commands = [json.loads(line)["command"][:300] for line in cases.split("\n") if line]
    slowest, allowed, unsound = (0.0, ""), 0, 0
    for _ in range(count):
        text, start = mutated(chance, commands), time.process_time()
        verdict = policy.judge(text)
        slowest = max(slowest, (time.process_time() - start, text))
        allowed += verdict.allowed
        if verdict.allowed and not is_sound(policy.plan(text), scope):
            unsound += 1
            print(f"unsound: {text!a}")
    report("commands judged, and allowed", f"{count:,}, {allowed:,}")
    quick = report(f"slowest ({slowest[1][:40]!a})", f"{slowest[0] * 1000:.0f} ms", "under 1,000", slowest[0] < 1)
    return quick & report("allowed with a path or flag that is not", str(unsound), "none", not unsound)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder).resolve(), *map(int, sys.argv[1:3])))
