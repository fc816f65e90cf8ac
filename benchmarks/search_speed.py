"""Search and recall over 5,000 made-up memories. Medians of alternating runs.

python benchmarks/search_speed.py [--qmd PROGRAM]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from measure import PROGRAM, report

from dreamward.memory.format.topic import compose
from dreamward.memory.search.find import MODES, refresh, search
from dreamward.memory.store import Memory

COUNT, ROUNDS = 5000, 21
TARGETS = {"semantic": 0.2, "deep": 1.0}
"""Seconds: a tenth of what qmd publishes."""
PARTS = "service worker exporter scheduler gateway crawler indexer adapter collector renderer"
FACTS = (
    "listens on port {n}", "is owned by the {name} team", "keeps its data for {n} days",
    "reads its settings from {name}.toml",
    "must be restarted after a config change", "fails when a batch has more than {n} rows", "is tested against {name}",
    "writes its errors to the {name} channel", "needs {n} MB of memory", "was replaced by {name} for new customers",
    "retries a request {n} times", "is deployed from the {name} branch", "uses the {name} database",
)  # fmt: skip
CHOOSE = "import sys; from dreamward.recall.choose import choose; sys.exit(not choose(*sys.argv[1:], ()))"


def made_up(count: int) -> dict[str, str]:
    """Memories of about 40 words, which differ in their names and share most other words."""
    chance, files = random.Random(0), {}

    def name() -> str:
        return "".join(chance.choice("bdgklmnprstvz") + chance.choice("aeiou") for _ in range(4))

    while len(files) < count:
        subject = f"{name()} {chance.choice(PARTS.split())}"
        first, *rest = (fact.format(n=chance.randrange(2, 9000), name=name()) for fact in chance.sample(FACTS, 4))
        body = "It {}. **Why:** it {}. **How to apply:** remember that it {}.".format(*rest)
        slug = subject.replace(" ", "-")
        files[f"{slug}.md"] = compose(slug, f"The {subject} {first}", "project", body)
    return files


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(scratch: Path, qmd: str | None) -> bool:
    folder, files = scratch / "memory", made_up(COUNT)
    folder.mkdir()
    for path, text in files.items():
        (folder / path).write_text(text, encoding="utf-8")
    (scratch / "settings.toml").write_text(f"memory.directory = '{folder}'\n")
    os.environ["DREAMWARD_HOME"] = str(scratch)
    subjects = [path[:-3].replace("-", " ") for path in list(files)[:ROUNDS]]

    def run(*argv: str | Path, given: str = "", bare: bool = False) -> bytes:
        environment = {"PATH": os.environ["PATH"], "HOME": str(scratch)} if bare else None
        return subprocess.run(
            argv, input=given.encode(), cwd=scratch, env=environment, check=True, capture_output=True
        ).stdout

    def hook(prompt: str) -> None:
        payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(scratch), "session_id": "s", "prompt": prompt}
        if b"How to apply" not in run(f"{PROGRAM}-hook", "claude-code", given=json.dumps(payload)):
            sys.exit("The hook recalled nothing.")

    with Memory(folder) as memory:
        report("first keyword index", f"{seconds(partial(refresh, memory)):.1f} s")
        report("first embedding", f"{seconds(partial(search, memory, 'port', 'semantic')):.1f} s")
        if notes := search(memory, "port", "deep").notes:
            sys.exit(notes[0])
        works: dict[str, Callable[[str], object]] = {
            "python -c pass": lambda _: run(sys.executable, "-c", "pass"),
            "recall alone, a process": lambda query: run(sys.executable, "-c", CHOOSE, folder, memory.state, query),
            "prompt hook, a process": hook,
            **{mode: partial(search, memory, mode=mode) for mode in MODES},
            **{f"{mode}, a process": partial(run, PROGRAM, "search", "--mode", mode) for mode in MODES},
        }
        if qmd:
            run(qmd, "collection", "add", folder, "--name", "memory", bare=True)
            works["qmd search, a process"] = partial(run, qmd, "search", bare=True)
        times = {name: list[float]() for name in works}
        for group in (list(works)[:3], list(works)[3:]):  # apart, as the models' threads would disturb the short ones
            for subject in subjects:
                for name in group:
                    times[name].append(seconds(partial(works[name], f"which port does the {subject} listen on")))
    met, bare = True, median(times["python -c pass"])
    for name, taken in ((name, median(each)) for name, each in times.items()):
        most = TARGETS.get(name, 8 * bare if "hook" in name else 0)
        target = f"at most {most * 1000:.0f} ms" if most else ""
        met &= report(
            f"{name} ({taken / bare:.1f} times python)", f"{taken * 1000:.0f} ms", target, not 0 < most < taken
        )
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--qmd", metavar="PROGRAM", help="also time this qmd's keyword search")
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(Path(name).resolve(), parser.parse_args().qmd))
