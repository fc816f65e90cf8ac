"""A folder's memories as a person leafs through them."""

from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath

from ..policies.secrets.filter import redact
from ..policies.writes import kind_of
from .folder import Snapshot
from .format.links import same_name
from .format.statements import summary
from .format.topic import parse
from .search.find import search
from .store import Memory

MOST_HITS = 300


@dataclass(frozen=True)
class Card:
    """One file, without its secrets."""

    path: str
    title: str
    description: str
    type: str
    pinned: bool
    modified: float
    body: str


def card_of(folder: Snapshot, path: str) -> Card:
    topic = parse(redact(folder.files[path]))
    title, description = topic.get("name") or topic.get("title") or PurePosixPath(path).stem, topic.get("description")
    description = description or summary(topic.body[:2000], 200)
    return Card(path, title, description, topic.get("type"), topic.pinned, folder.modified[path], topic.body)


def ranked(memory: Memory, folder: Snapshot, query: str, kind: str) -> list[tuple[float, str]]:
    """The paths that match, each with its score or, without a query, with the time of its last change."""
    if query.strip():
        scores = {hit.path: hit.score for hit in search(memory, query, limit=MOST_HITS).hits}
    else:
        scores = {path: time for path, time in folder.modified.items() if kind_of(path) == "memory"}
    return [
        (score, path)
        for path, score in scores.items()
        if path in folder.files and (not kind or parse(folder.files[path]).get("type").lower() == kind)
    ]


def linked(folder: Snapshot, target: str) -> str | None:
    """The file that a link means: by its path or, as a wiki link may, by its last part or its name."""
    if target in folder.files:
        return target
    wanted = same_name(target).removesuffix(".md")
    if not wanted:
        return None
    names = chain(  # lazily, as the last reads every file's frontmatter
        ((path, path[:-3]) for path in folder.files),
        ((path, PurePosixPath(path).stem) for path in folder.files),
        ((path, parse(text).get("name")) for path, text in folder.files.items()),
    )
    return next((path for path, name in names if same_name(name) == wanted), None)
