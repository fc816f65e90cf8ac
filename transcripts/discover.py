"""Finding past conversations where the hosts keep them."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..settings import places
from . import claude_code, codex, dsh, pi
from .formats import Format
from .header import Header
from .log import first_records

HEAD_BYTES = 4 << 20
DSH_LOG = re.compile(r"session(?:\.v(\d{1,9}))?\.jsonl(?:\.zstd)?")


def past_conversations(is_ours: Callable[[Path], bool]) -> list[Path]:
    """The top-level logs whose working directory satisfies `is_ours`, oldest first.

    `is_ours` is asked once for each directory, which is absolute and may no longer exist.
    """
    verdicts: dict[str, bool] = {}
    found: dict[Path, tuple[float, float]] = {}
    for log_format, path in _logs():
        try:
            head = _header(log_format, path)
            if head.is_subagent or not os.path.isabs(head.cwd):
                continue
            if head.cwd not in verdicts:
                verdicts[head.cwd] = is_ours(Path(head.cwd))
            if verdicts[head.cwd]:
                changed = path.stat().st_mtime
                found[path] = (head.started.timestamp() if head.started else changed, changed)
        except (OSError, ValueError):  # an odd file, or a directory that cannot be looked at
            continue
    return sorted(found, key=lambda path: (found[path], path))


def _header(log_format: Format, path: Path) -> Header:
    if not path.is_file():
        return Header()
    with path.open("rb") as file:
        is_known = any(map(log_format.recognises, first_records(file, HEAD_BYTES)))
        return log_format.header(first_records(file, HEAD_BYTES)) if is_known else Header()


def _logs() -> Iterator[tuple[Format, Path]]:
    for folder, names in _folders(places.claude_home() / "projects", depth=1):
        yield from ((claude_code, folder / name) for name in names if name.endswith(".jsonl"))
    for place in ("sessions", "archived_sessions"):
        for folder, names in _folders(places.codex_home() / place, depth=3):
            yield from ((codex, folder / name) for name in names if _is_rollout(name, names))
    for folder, names in _folders(places.dsh_home() / "sessions", depth=2):
        if versions := [(int(named[1] or 0), name) for name in names if (named := DSH_LOG.fullmatch(name))]:
            yield dsh, folder / max(versions)[1]  # An upgrade leaves the older copies beside the new one.
    sessions = places.pi_home() / "sessions"
    for place_of_pi in {sessions, places.moved_by("PI_CODING_AGENT_SESSION_DIR", sessions)}:
        for folder, names in _folders(place_of_pi, depth=1):
            yield from ((pi, folder / name) for name in names if name.endswith(".jsonl"))


def _is_rollout(name: str, names: set[str]) -> bool:
    return name.endswith(".jsonl") or (name.endswith(".jsonl.zst") and name.removesuffix(".zst") not in names)


def _folders(top: Path, depth: int) -> Iterator[tuple[Path, set[str]]]:
    """Each folder that can be listed, with its files' names. Subagents' logs lie deeper than `depth`."""
    _, folders, names = next(os.walk(top), ("", [], []))
    yield top, set(names)
    for folder in folders if depth else ():
        yield from _folders(top / folder, depth - 1)
