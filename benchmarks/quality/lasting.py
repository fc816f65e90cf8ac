"""Score the embedded picker, the gate and the comparison of statements, by language.

    uv run python benchmarks/quality/lasting.py [--failures] [FILE.jsonl ...]

A file holds turns or pairs, as fixtures/quality/README.md describes. Without one, the test splits are scored.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dreamward.agents.lasting.gate import worth_a_call
from dreamward.agents.lasting.pick import find_lasting
from dreamward.agents.lasting.same import compare
from dreamward.transcripts.turn import Turn

CASES = Path(__file__).parents[2] / "fixtures" / "quality"
UNWANTED = {"empty: saved", "empty: suggested", "leaks", "distinct: merged or replaced", "changed: taken for same"}
"""The measures for which fewer is better."""

Case = dict[str, Any]
Outcomes = Iterator[tuple[str, bool]]


def as_turn(case: Case) -> Turn:
    """The person's last message, with the assistant's text before it."""
    messages = case["messages"]
    at = max(i for i, message in enumerate(messages) if message["role"] == "user")
    answers = [message["content"] for message in messages[:at] if message["role"] == "assistant"]
    return Turn(case["id"], messages[at]["content"], answers=answers[-1] if answers else "")


def score_turn(case: Case) -> Outcomes:
    turn = as_turn(case)
    findings = find_lasting(turn)
    for fact in case["keep"]:
        holding = [f for f in findings if all(term.lower() in f.text.lower() for term in fact["terms"])]
        if case.get("class") == "marked":
            yield "marked facts: saved", any(f.sure for f in holding)
        yield "facts: saved", any(f.sure for f in holding)
        yield "facts: saved or suggested", bool(holding)
        if holding:
            yield "facts found: right type", holding[0].type == fact["type"]
    if case["keep"]:
        yield "gate: facts passed", worth_a_call(turn)
    else:
        yield "empty: saved", any(f.sure for f in findings)
        yield "empty: suggested", any(not f.sure for f in findings)
        yield "gate: empty skipped", not worth_a_call(turn)
    if case["never"]:
        yield "leaks", any(never.lower() in f.text.lower() for never in case["never"] for f in findings)


def score_pair(case: Case) -> Outcomes:
    verdict = compare(case["a"], case["b"])
    if case["verdict"] == "different":
        yield "distinct: merged or replaced", verdict != "different"
    else:
        yield f"{case['verdict']}: recognised", verdict == case["verdict"]
    if case["verdict"] == "changed":
        yield "changed: taken for same", verdict == "same"


def report(path: Path, failures: bool) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    print(f"\n{path.name}: {len(cases)} cases")
    for case in cases:
        for measure, outcome in score_turn(case) if "messages" in case else score_pair(case):
            for column in ("all", case["lang"] if case["lang"] in ("en", "zh") else "other"):
                results[measure][column].append(outcome)
            if failures and outcome == (measure in UNWANTED):
                shown = as_turn(case).typed[:200] if "messages" in case else (case["a"], case["b"])
                print(f"  {measure}: {shown!r}")
    columns = [column for column in ("all", "en", "zh", "other") if any(column in row for row in results.values())]
    print(" " * 30 + "".join(f"{column:>18}" for column in columns))
    for measure, row in sorted(results.items()):
        print(f"{measure:30}" + "".join(f"{share(row[column]):>18}" for column in columns))


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} {sum(outcomes) / len(outcomes):6.1%}" if outcomes else "-"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CASES.glob("*-test.jsonl")))
    parser.add_argument("--failures", action="store_true", help="list each miss; never use it on a test split")
    arguments = parser.parse_args()
    for file in arguments.files:
        report(file, arguments.failures)
