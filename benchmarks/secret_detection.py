"""How many generated secrets are refused, how many look-alikes, and how fast.

uv run benchmarks/secret_detection.py [--no-scanner] [--show] [FOLDER ...]

Folders should hold ordinary code and prose: what is found there is counted as a false alarm.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from secret_cases import TEMPLATES, cases

from dreamward.policies.secrets.filter import check_no_new_secret, find_secrets, redact, scanner_name
from dreamward.policies.verdict import Denied

SUFFIXES = {".js", ".json", ".md", ".py", ".rst", ".txt"}


def refused(text: str) -> bool:
    try:
        check_no_new_secret("", text)
    except Denied:
        return True
    return False


def measure_split(split: str, *, seed: int, each: int, show: bool) -> None:
    secrets, harmless = (list(cases(split, label, seed=seed, each=each)) for label in ("secrets", "look_alikes"))
    missed = Counter(case.template for case in secrets if not refused(case.text))
    shown = sum(any(value in redact(case.text) for value in case.values) for case in secrets)
    alarms = Counter(case.template for case in harmless if refused(case.text))
    print(
        f"{split}: {len(secrets) // each} kinds of secret, {1 - missed.total() / len(secrets):.1%} refused, "
        f"{1 - shown / len(secrets):.1%} hidden; "
        f"{len(harmless) // each} kinds of look-alike, {alarms.total() / len(harmless):.1%} refused"
    )
    if show:
        for label, counts in (("missed", missed), ("false alarm", alarms)):
            for template, count in counts.most_common():
                print(f"  {label} {count}/{each}: {template!r}")


def measure_folder(folder: Path) -> None:
    files = [path for path in folder.rglob("*") if path.suffix in SUFFIXES and path.is_file()]
    size, seconds, flagged = 0, 0.0, 0
    for path in files:
        data = path.read_bytes()
        start = time.process_time()
        flagged += bool(find_secrets(data.decode(errors="replace")))
        seconds += time.process_time() - start
        size += len(data)
    if files:
        print(
            f"{folder}: {flagged} of {len(files)} files flagged, {size / 1e6:.1f} MB, {size / 1e6 / seconds:.1f} MB/s"
        )


def measure_speed() -> None:
    sentence = "The flag -o of sort writes a file. Read the output from the pipe instead."
    print(f"a harmless sentence: {seconds_to_redact(sentence, times=2000) * 1e6:.0f} µs")
    crowded = {
        "keywords only": [unit * 5000 for unit in ("password=", "key is ", "密码", "密钥", "|pw")],
        "distinct passwords only": ["".join(f"user Tiger{number}! " for number in range(2000))],
    }
    for name, texts in crowded.items():
        slowest = max(seconds_to_redact(text, times=1) / len(text) for text in texts)
        print(f"{name}: {slowest * 1e6:.1f} µs a character")


def seconds_to_redact(text: str, *, times: int) -> float:
    redact(text[:100])  # compiles the patterns
    start = time.process_time()
    for _ in range(times):
        redact(text)
    return (time.process_time() - start) / times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--each", type=int, default=50, help="cases for each template")
    parser.add_argument("--no-scanner", action="store_true", help="measure our own rules alone")
    parser.add_argument("--show", action="store_true", help="list the templates that went wrong")
    options = parser.parse_args()
    if options.no_scanner:
        sys.modules["betterleaks"] = None  # its import now fails, as where it is not installed
    print(f"scanner: {scanner_name() or 'none'}")
    for path in sorted(TEMPLATES.glob("*.toml")):
        measure_split(path.stem, seed=options.seed, each=options.each, show=options.show)
    measure_speed()
    for folder in options.folders:
        measure_folder(folder)


if __name__ == "__main__":
    main()
