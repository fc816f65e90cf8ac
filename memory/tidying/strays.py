"""Where an index and its folder disagree. `status` tells of it, and a dream repairs it."""

import os
from collections.abc import Mapping

from ...policies.writes import kind_of
from ...settings.environment import is_spelt_in_utf8
from ..folder import Snapshot
from ..format.index import Indexes
from ..format.lines import bare_lines
from ..format.links import entry_of, same_name
from ..format.topic import parse


def is_dangling(path: str, files: Mapping[str, str], folder: Snapshot) -> bool:
    """Whether a link to `path` is known to lead nowhere. What could not be read may well be there."""
    if path in files or not path.lower().endswith(".md") or not is_spelt_in_utf8(path):
        return False
    if any(path.startswith(f"{unread}/") for unread in folder.problems):
        return False
    return not os.path.lexists(folder.folder / path.replace("\0", ""))


def unlisted(files: Mapping[str, str], indexes: Indexes) -> list[str]:
    listed = indexes.listed()
    for path, text in files.items():
        if kind_of(path) == "memory":
            listed |= _listed_by_hand(path, text)
    return [p for p in files if kind_of(p) != "journal" and p != indexes.main and same_name(p) not in listed]


def _listed_by_hand(path: str, text: str) -> set[str]:
    """A topic file that is mostly entries is an index of the person's own."""
    if text.count("](") <= 2:
        return set()
    lines = [line for line in bare_lines(parse(text).body) if line.strip()]
    entries = [entry for line in lines if (entry := entry_of(line, path))]
    return {same_name(entry.path) for entry in entries} if len(entries) * 2 > len(lines) else set()
