"""A memory folder's index, a part for each line."""

from collections import Counter

from ..memory.folder import Snapshot
from ..memory.format.index import loaded_lines
from ..memory.format.lines import bare_lines
from ..memory.format.links import entry_of
from ..memory.health import index_overflow
from ..settings.messages import say
from .parts import Part, Section, digest_of, harmless
from .text import inert

NEWEST = 25
"""So many lines, of the memories that changed last, come before the instructions when room is short."""
FIRST, LAST = 1, 5


def index_parts(folder: Snapshot, kind: str, name: str = "") -> list[Part]:
    """`kind` is `project`, `personal` or `agent`."""
    index, label = folder.files.get(folder.index, ""), str(folder.folder / folder.index)
    loaded = "\n".join(bare_lines(index)[: loaded_lines(index)])
    lines = [line for line in harmless(loaded).split("\n") if line.strip()]
    warnings = index_overflow(index) + [problem for path, problem in folder.problems.items() if path == folder.index]
    section = Section("index", inert(say(f"guidance.index_{kind}", folder=folder.folder, name=name)), "\n")

    def changed(line: str) -> float:
        entry = entry_of(line)
        return folder.modified.get(entry.path, 0) if entry else 0

    first = {*sorted(lines, key=changed, reverse=True)[:NEWEST], *map(harmless, warnings)}
    parts, repeats = [], Counter[str]()
    for line in (*lines, *map(harmless, warnings)):
        repeats[line] += 1
        key = f"index {digest_of(f'{folder.folder} {repeats[line]} {line}')}"
        parts.append(Part(key, section, line, label, FIRST if line in first else LAST))
    return parts
