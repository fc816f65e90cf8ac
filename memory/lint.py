"""What the main model is told about files that it has just written. None of it stops a write."""

import re
from collections.abc import Iterable, Iterator

from ..policies.secrets.filter import redact
from ..policies.writes import kind_of
from ..settings.messages import say
from .folder import Snapshot
from .format.index import MAX_BYTES, MAX_LINES, not_loaded
from .format.lines import split_lines
from .format.topic import parse

RECALLED_LINES = 200
RECALLED_BYTES = 4096

_NUMBERED = re.compile(r"(.+)-([2-9])\.md", re.IGNORECASE)


def warnings_for(folder: Snapshot, paths: Iterable[str]) -> list[str]:
    """`paths` are relative to the folder. The index is checked after any write, as each may have added a line."""
    paths = list(dict.fromkeys(paths))
    found = [warning for path in paths for warning in _of_file(folder, path)]
    if paths and (lost := not_loaded(index := folder.files.get(folder.index, ""))):
        limits = {"most_lines": MAX_LINES, "most_bytes": MAX_BYTES}
        found.append(say("mcp.long_index", path=folder.index, **_size(index), **limits, count=len(lost)))
    return list(map(redact, found))


def _of_file(folder: Snapshot, path: str) -> Iterator[str]:
    if path in folder.problems:
        yield folder.problems[path]
    if path not in folder.files or kind_of(path) != "memory":
        return
    size = _size(text := folder.files[path])
    if size["lines"] > RECALLED_LINES or size["size"] > RECALLED_BYTES:
        yield say("mcp.long_file", path=path, **size, most_lines=RECALLED_LINES, most_bytes=RECALLED_BYTES)
    if not parse(text).get("description").strip():
        yield say("mcp.no_description", path=path)
    # A higher number is mostly a version, as in python-3.md, unless the series has begun.
    if (numbered := _NUMBERED.fullmatch(path)) and (
        numbered[2] == "2" or {f"{numbered[1]}.md", f"{numbered[1]}-2.md"} <= folder.files.keys()
    ):
        yield say("mcp.continuation", path=path, first=f"{numbered[1]}.md")


def _size(text: str) -> dict[str, int]:
    return {"lines": len(split_lines(text)), "size": len(text.encode())}
