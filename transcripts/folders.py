"""Looking through a host's folder of logs. Subagents' logs lie deeper than the `depth` that a reader gives."""

import os
from collections.abc import Iterator
from pathlib import Path


def folders_under(top: Path, depth: int) -> Iterator[tuple[Path, set[str]]]:
    """Each folder that can be listed, with its files' names."""
    _, folders, names = next(os.walk(top), ("", [], []))
    yield top, set(names)
    if depth:
        for folder in folders:
            yield from folders_under(top / folder, depth - 1)


def json_lines_under(top: Path, depth: int) -> Iterator[Path]:
    for folder, names in folders_under(top, depth):
        yield from (folder / name for name in names if name.endswith(".jsonl"))
