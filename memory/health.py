"""What the person should know about a folder's files, though nothing needs to stop for it."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from ..policies.secrets.filter import find_secrets, redact
from ..policies.writes import is_blank, kind_of
from ..settings.messages import say
from .folder import Snapshot
from .format.index import Indexes, not_loaded
from .format.lines import plain
from .format.links import links_in
from .format.statements import shorten
from .format.topic import parse
from .tidying.strays import is_dangling, unlisted

MAX_NAMED = 20
"""Of files that someone has to look at."""


def some_of(names: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(shorten(redact(name), 60) for name in names[:most])
    return say("health.and_more", names=shown) if len(names) > most else shown


def index_overflow(index: str) -> list[str]:
    if not (outside := not_loaded(index)):
        return []
    # Lazily, as every commit comes here and an index may have thousands of lines.
    linked = (link.path for line in outside if "](" in line for link in links_in(line) if link.path)
    paths = list(islice(linked, MAX_NAMED + 1))
    names = some_of(paths, MAX_NAMED) if paths else some_of(outside, 2)
    return [say("memory.index_overflow", count=len(outside), names=names)]


def index_notes(folder: Snapshot) -> list[str]:
    """What a dream would repair."""
    indexes = Indexes(folder.files, folder.index)
    linked = dict.fromkeys(link.path for _, _, link in indexes.links())
    strays = {
        "health.dead_links": [path for path in linked if is_dangling(path, folder.files, folder)],
        "health.unlisted": unlisted(folder.files, indexes),
    }
    notes = [say(key, count=len(paths), paths=some_of(paths)) for key, paths in strays.items() if paths]
    return [*index_overflow(folder.files.get(folder.index, "")), *notes]


def format_notes(files: Mapping[str, str]) -> list[str]:
    """One note for each kind of fault."""
    faulty: dict[str, list[str]] = {}
    for path, text in files.items():
        if kind_of(path) == "memory" and (fault := _fault_of(text)):
            faulty.setdefault(fault, []).append(path)
    return [say(fault, paths=some_of(paths, MAX_NAMED)) for fault, paths in faulty.items()]


def is_unclosed(text: str) -> bool:
    """Whether it begins like frontmatter, which then never ends."""
    return parse(text).head is None and bool(re.match(r"---\s*\n[\w-]+:", plain(text)))


def _fault_of(text: str) -> str:
    topic = parse(text)
    if topic.head is not None:
        return "" if topic.valid else "health.invalid_yaml"
    if is_blank(text):
        return "health.empty"
    return "health.unclosed" if is_unclosed(text) else "health.no_frontmatter"


def secret_notes(files: dict[str, str]) -> list[str]:
    return [
        say("memory.holds_secret", path=path, line=text.count("\n", 0, secret.start) + 1, kind=secret.kind)
        for path, text in files.items()
        for secret in find_secrets(text)
    ]
