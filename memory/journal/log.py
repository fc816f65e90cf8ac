"""The daily logs."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from heapq import merge

from ...settings.errors import InputError
from ..folder import Snapshot
from ..format.lines import LineConflictError, conform, plain, replay
from .entries import Entry, appended, entries_of, text_in, without_entries


def log_path(day: date) -> str:
    return f"daily/{day}.md"


def day_named(given: str | None) -> date:
    """Today, if none is given."""
    if given is None:
        return date.today()
    if day := day_of(f"daily/{given.strip()}.md"):
        return day
    raise InputError("journal.bad_date", given=ascii(given[:40]))


def day_of(path: str) -> date | None:
    with suppress(ValueError):
        if found := re.fullmatch(r"daily/(\d{4}-\d\d-\d\d)\.md", path):
            return date.fromisoformat(found[1])
    return None


def days_in(folder: Snapshot) -> list[date]:
    """Newest first."""
    return sorted(filter(None, map(day_of, (*folder.files, *folder.problems))), reverse=True)


def log_of(folder: Snapshot, day: date) -> str:
    return text_in(folder, log_path(day))


def merged(log: str, entries: Sequence[Entry]) -> str:
    """Each goes in by its time. The log's own lines stay as they are, and both sides keep their order."""
    log = plain(log)
    ours = [(entry.time, entry.start, "") for entry in entries_of(log)]
    theirs = [(entry.time, 0, str(entry)) for entry in entries]
    text, done, waiting = "", 0, list[str]()
    for _, start, new in merge(ours, theirs, key=lambda row: row[0]):
        if new:
            waiting.append(new)
        elif waiting:
            text, done, waiting = appended(text + log[done:start], *waiting) + "\n", start, []
    return appended(text + log[done:], *waiting)


def replayed(path: str, before: str, after: str, current: str) -> str:
    """Make a change to a journal that has grown since: in a log entry by entry, and elsewhere line by line."""
    if not day_of(path):
        return replay(before, after, current)
    old, new, now = (Counter(entries_of(text)) for text in (before, after, current))
    if (leaving := old - new) - now:
        raise LineConflictError
    gone = []
    for entry in reversed(entries_of(current)):
        leaving[entry] -= 1
        if leaving[entry] >= 0:
            gone.append(entry)
    return conform(current, merged(without_entries(current, gone), list((new - old).elements())))
