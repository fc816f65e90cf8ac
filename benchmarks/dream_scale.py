"""An embedded dream of 2,000 memories against one of 200. A twentieth each are duplicates, unlisted or undescribed."""

import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import PROGRAM, Cost, cost_of, report

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def fill(folder: Path, count: int) -> None:
    chance = random.Random(count)
    vocabulary = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(5000)]
    weights = [1 / rank for rank in range(1, 5001)]  # a few words are everywhere, as in real text

    def sentence() -> str:
        return " ".join(chance.choices(vocabulary, weights, k=chance.randint(6, 16))).capitalize() + "."

    folder.mkdir()
    index, body = [], ""
    for number in range(count):
        body = body if number % 20 == 1 else "\n".join(sentence() for _ in range(chance.randint(1, 6)))
        description = "" if number % 20 == 2 else f'description: "{sentence()}"\n'
        (folder / f"note{number}.md").write_text(
            f"---\nname: note{number}\n{description}type: project\n---\n\n{body}\n"
        )
        index += [f"- [Note {number}](note{number}.md) - {sentence()}\n"] * (number % 20 != 3)
    (folder / "MEMORY.md").write_text("".join(index))


def dream_of(count: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        fill(scratch / "memory", count)
        cost = cost_of([PROGRAM, "dream", "--memory-dir", "memory"], scratch)
        assert len(list(scratch.glob("memory/note*.md"))) == count * 0.95
        return cost


def main() -> bool:
    runs = [(dream_of(200), dream_of(2000)) for _ in range(3)]
    small, large = (median(run[size].seconds for run in runs) for size in (0, 1))
    peak = max(run[1].megabytes for run in runs)
    report("200 memories", f"{small:.1f} s")
    report("2,000 memories", f"{large:.1f} s")
    return report("ratio", f"{large / small:.1f}", "at most 15", large <= 15 * small) & report(
        "peak memory", f"{peak:.0f} MB", "under 400", peak < 400
    )


if __name__ == "__main__":
    sys.exit(not main())
