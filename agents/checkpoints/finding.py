"""Finding entries. Ordinary memories are among them, since what extraction has saved is not digested again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ...memory.okf.entries import entries_in
from ...memory.okf.entry import Entry
from ...memory.okf.vault import canonical
from ...memory.search.find import search
from .shelves import Shelves

RANKED = 2000
"""So many hits of a query are filtered."""


def find(shelves: Shelves, project: str = "", kind: str = "", tags: Sequence[str] = (), query: str = "") -> list[Entry]:
    """The best first or, without a query, the newest. A source belongs to no project."""
    wanted = set(canonical(tags, shelves.vocabulary))
    entries = _matching(shelves, query) if query.strip() else sorted(_all(shelves), key=_moment, reverse=True)
    found: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        is_there = entry.project.casefold() == project.strip().casefold() or not project or kind == "source"
        if (
            is_there
            and kind in ("", entry.kind)
            and (not tags or wanted & set(canonical(entry.tags, shelves.vocabulary)))
        ):
            found.setdefault(entry.identity, entry)
    return list(found.values())


def profile_of(shelves: Shelves, project: str) -> list[Entry]:
    """The newer, if the vault's own server has one too."""
    profiles = [*find(shelves, project, "profile"), *filter(None, [shelves.stored_profile(project.strip())])]
    return sorted(profiles, key=_moment)[-1:]


def tags_of(entries: Iterable[Entry], vocabulary: Mapping[str, list[str]]) -> dict[str, int]:
    """How often each is used, the most used first."""
    counts = Counter(dict.fromkeys(vocabulary, 0))
    counts.update(tag for entry in entries for tag in canonical(entry.tags, vocabulary))
    return dict(counts.most_common())


def _all(shelves: Shelves) -> Iterator[Entry]:
    return (entry for entries in _by_folder(shelves) for entry in entries.values())


def _by_folder(shelves: Shelves) -> Iterator[dict[str, Entry]]:
    for memory in shelves.memories:
        folder = memory.snapshot()
        changed = {path: datetime.fromtimestamp(time, UTC).isoformat() for path, time in folder.modified.items()}
        entries = entries_in(folder.files, shelves.project, bool(memory.vault_project))
        yield {entry.path: replace(entry, time=entry.time or changed[entry.path]) for entry in entries}


def _matching(shelves: Shelves, query: str) -> Iterator[Entry]:
    """Scores of two folders cannot be compared, so their hits alternate. The search index knows no tags."""
    words, ranked = set(canonical([query, *query.split()], shelves.vocabulary)), []
    for memory, entries in zip(shelves.memories, _by_folder(shelves), strict=True):
        hits = [hit.path for hit in search(memory, query, limit=RANKED).hits if hit.path in entries]
        tagged = [path for path, entry in entries.items() if words & set(canonical(entry.tags, shelves.vocabulary))]
        ranked += [(rank, entries[path]) for rank, path in enumerate(dict.fromkeys([*hits, *tagged]))]
    return (entry for _, entry in sorted(ranked, key=lambda pair: pair[0]))


def _moment(entry: Entry) -> float:
    try:
        return datetime.fromisoformat(entry.time).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
