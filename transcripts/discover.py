"""Finding past conversations where the hosts keep them."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ..settings import places
from ..settings.hosts import HOSTS
from .formats import OF_HOSTS, Format
from .header import Header
from .log import first_records

HEAD_BYTES = 4 << 20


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
    for name, host in HOSTS.items():
        for path in OF_HOSTS[name].logs_in(places.home_of(host) / host.logs):
            yield OF_HOSTS[name], path
