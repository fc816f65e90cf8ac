"""Recall on labelled prompts. `python tests/memory/search/test_fit.py dev|test` prints precision and recall."""

import random
import runpy
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

from dreamward.memory.format.topic import compose
from dreamward.memory.search.index import Index
from dreamward.memory.search.listing import listing
from dreamward.recall.choose import choose

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


def cases(split):
    files, prompts = {}, []
    for line in Path(__file__).with_name(f"recall-{split}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            name, description, body = (part.strip() for part in line[2:].split("|", 2))
            files[f"{name}.md"] = compose(name, description, "project", body) if description else body
        elif line.startswith("> "):
            prompt, _, names = line[2:].rpartition("|")
            needed = {f"{name}.md" for name in names.split() if name[-1] != "?"}
            prompts.append((prompt.replace("\\n", "\n"), needed, {f"{name.strip('?')}.md" for name in names.split()}))
    return files, prompts


def indexed(root, files):
    (root / "memory").mkdir(parents=True)
    for path, text in files.items():
        (root / "memory" / path).write_text(text, encoding="utf-8")
    with Index(str(root / "memory"), listing(str(root / "memory")), str(root), 1) as index:
        index.catch_up()
    return root


def outcomes(split, size, scratch):
    """Of three memories, the needed ones and others at random. Over the labelled ones, made-up memories fill up."""
    files, prompts = cases(split)
    with mock.patch.object(sys, "path", [str(BENCHMARKS), *sys.path]):
        filler = runpy.run_path(str(BENCHMARKS / "search_speed.py"))["made_up"](size - len(files))
    root = indexed(scratch / "all", files | filler)
    for number, (prompt, needed, allowed) in enumerate(prompts):
        if size == 3:
            few = [*needed, *random.Random(number).sample(sorted(set(files) - needed), 3)][:3]
            root = indexed(scratch / str(number), {path: files[path] for path in few})
        yield prompt, needed, allowed, {found.path for found in choose(str(root / "memory"), str(root), prompt, ())}


def figures(results):
    count = Counter()
    for _, needed, allowed, found in results:
        count.update(found=len(found), right=len(found & allowed), needed=len(needed), met=len(found & needed))
        count.update(idle=int(not needed), quiet=int(not needed and found <= allowed))
    shares = {"precision": ("right", "found"), "recall": ("met", "needed"), "silence": ("quiet", "idle")}
    return {name: (count[part], count[whole]) for name, (part, whole) in shares.items()}


@pytest.mark.parametrize("size", [50, 1000])
def test_recall_keeps_its_quality_on_the_development_cases(size, tmp_path):
    shares = {name: part / whole for name, (part, whole) in figures(outcomes("dev", size, tmp_path)).items()}
    assert min(shares.values()) >= 0.85, shares


if __name__ == "__main__":
    for size in (3, 50, 5000):
        with tempfile.TemporaryDirectory() as name:
            print(size, "memories:", figures(outcomes(sys.argv[1], size, Path(name))))
