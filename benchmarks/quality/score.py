"""Score a model on extraction and dreams, through the real command line and by language.

    uv run python benchmarks/quality/score.py [--model M] [--driver D] [--fixed] [FILE.jsonl ...]

A file holds turns or dreams, as docs/quality.md describes. Without one, the test split and the dreams are scored.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from measures import ORDER, WANTED, mark
from product import Case, Product, UsageError

from dreamward.settings.schema import Settings

CASES = Path(__file__).parents[2] / "fixtures" / "quality"
FIXED = (
    *("x001", "x041", "x050", "x061", "x077"),  # English, with a fact
    *("x025", "x046", "x056", "x064", "x072"),  # Chinese, with a fact
    *("x082", "x108", "x122", "x128", "x138"),  # English, empty
    *("x098", "x112", "x119", "x134", "x137"),  # Chinese, empty
)
"""Turns of the test split, each the first of its class and language."""
COLUMNS = ("all", "en", "zh", "other")

Result = dict[str, Any]


def read_cases(file: Path, ids: Sequence[str], fixed: bool) -> list[Case]:
    cases = [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]
    if not all("messages" in case or "files" in case for case in cases):
        raise UsageError(f"{file} holds neither turns nor dreams.")
    cases = [case for case in cases if not ids or case["id"] in ids]
    return [case for case in cases if not fixed or "files" in case or case["id"] in FIXED]


def language(case: Case) -> str:
    name = case.get("lang") or ("zh" if re.search("[\u4e00-\u9fff]", "".join(case["files"].values())) else "en")
    return name if name in COLUMNS else "other"


def score(case: Case, product: Product) -> Result:
    outcome = product.run(case)
    marks = list(mark(case, outcome))
    faults = list(dict.fromkeys(name for name, value in marks if value != (name in WANTED)))
    detail = outcome.run["reason"] if outcome.run["status"] == "failed" else ", ".join(faults)
    print(f"{case['id']}  {outcome.run['status']:9} {outcome.seconds:6.1f} s  {detail}", file=sys.stderr)
    return {"id": case["id"], "lang": language(case), "marks": marks, **asdict(outcome)}


def score_once(case: Case, product: Product, kept: Path | None) -> Result:
    """Each result goes to `kept` as it comes, and is read back for the same case with the same options."""
    if kept is None:
        return score(case, product)
    asked = {"case": case, **asdict(product)}
    with kept.open("a+", encoding="utf-8") as file:
        file.seek(0)
        for record in map(json.loads, file):
            if record.get("asked") == asked:
                return dict(record["result"])
        result = score(case, product)
        file.write(json.dumps({"asked": asked, "result": result}) + "\n")
    return result


def totals(results: Sequence[Result]) -> dict[str, Any]:
    """A measure is a pair of a count and what it is out of. A cost is a sum."""
    marks: dict[str, list[bool]] = defaultdict(list)
    usage: Counter[str] = Counter()
    for result in results:
        usage.update(result["run"]["usage"])
        for name, value in result["marks"]:
            marks[name].append(value)
    measures = {name: [sum(marks[name]), len(marks[name])] for name in ORDER if name in marks}
    costs = {name.replace("_", " "): count for name, count in usage.items()}
    return {"cases": len(results), **measures, **costs, "seconds": round(sum(r["seconds"] for r in results), 1)}


def by_language(results: Sequence[Result]) -> dict[str, dict[str, Any]]:
    groups = {column: [result for result in results if column in ("all", result["lang"])] for column in COLUMNS}
    return {column: totals(group) for column, group in groups.items() if group}


def print_table(title: str, columns: dict[str, dict[str, Any]]) -> None:
    def cell(value: Any) -> str:
        return f"{value[0]}/{value[1]} {value[0] / value[1]:4.0%}" if isinstance(value, list) else str(value)

    print(f"\n{title:24}" + "".join(f"{column:>14}" for column in columns))
    for name in columns["all"]:
        print(f"{name:24}" + "".join(f"{cell(column.get(name, '-')):>14}" for column in columns.values()))


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=[CASES / "turns-test.jsonl", CASES / "dreams.jsonl"])
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--driver", choices=("tools", "proposals"))
    parser.add_argument("--fixed", action="store_true", help="of the turns, only the 20 fixed ones")
    parser.add_argument("--only", default="", metavar="ID,ID", help="only these cases")
    parser.add_argument("--no-gate", action="store_true", help="show the model every turn")
    parser.add_argument("--seconds", type=int, default=Settings.max_seconds, help="the time limit for one case")
    parser.add_argument("--resume", type=Path, metavar="FILE", help="keep results here, and skip the cases it has")
    parser.add_argument("--json", action="store_true", help="print the totals, and each case's run and files")
    return parser


def main() -> int:
    arguments = parser().parse_args()
    product = Product(arguments.model, arguments.driver, not arguments.no_gate, arguments.seconds)
    try:
        ids = arguments.only.replace(",", " ").split()
        chosen = {file: cases for file in arguments.files if (cases := read_cases(file, ids, arguments.fixed))}
        if not chosen:
            raise UsageError("No case is selected.")
        results = {
            file: [score_once(case, product, arguments.resume) for case in cases] for file, cases in chosen.items()
        }
    except (UsageError, OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return 2
    if arguments.json:
        files = [{"file": file.name, "totals": by_language(cases), "cases": cases} for file, cases in results.items()]
        print(json.dumps({**asdict(product), "files": files}, indent=1))
    else:
        for file, cases in results.items():
            print_table(file.name, by_language(cases))
    return 0


if __name__ == "__main__":
    sys.exit(main())
