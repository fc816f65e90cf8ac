"""Whether a draft settles a contradiction the wrong way round: it drops a statement, and keeps an older one like it."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime

from ...policies.writes import kind_of
from ..folder import Snapshot
from ..format.statements import statements_of
from ..likeness.shortlist import bearing_on
from ..likeness.words import content_words
from ..meaning.lexicon import rivals_of
from ..meaning.reading import read
from .provenance import without_provenance

SLACK = 3600
"""Files that were written within so many seconds, as by one checkout, are of one age."""
FAMILY = 3
"""So many look-alikes are a list of separate facts, and no rivals."""

_DAY = re.compile(r"(\d{4}) ?[-/年] ?(\d\d?) ?[-/月] ?(\d\d?)")


def find_backdated(base: Snapshot, after: Mapping[str, str], dropped: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each newer statement that goes, with the older one that stays."""
    files, _ = bearing_on(dropped, base.files, after)
    said = [
        (statement, _words(statement), base.modified.get(path, 0))
        for path, text in files.items()
        if kind_of(path) == "memory"
        for statement in statements_of(path, text)
    ]
    for gone, words, changed in (one for one in said if one[0] in dropped):
        stamp = _stamp(gone)
        # A file's date is only the latest that its statements can be from, so it is not held against a stamp.
        rivals = {
            other: (stamp and _stamp(other)) or its_change
            for other, its_words, its_change in said
            if other not in dropped
            and (_are_alike(words, its_words) or (len(words | its_words) == 2 and _are_rivals(gone, other)))
        }
        if 0 < len(rivals) < FAMILY and max(rivals.values()) < (stamp or changed) - SLACK:
            yield gone, next(iter(rivals))


def _words(statement: str) -> frozenset[str]:
    return content_words(without_provenance(statement))


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared, (fewer, more) = len(one & other), sorted((len(one), len(other)))
    return shared * 2 >= fewer > 0 and shared * 3 >= more


def _are_rivals(one: str, other: str) -> bool:
    """Such as "Use npm" and "Use pnpm", which share no word that says anything."""
    return any(rivals_of(word.senses) & read(other).gives for word in read(one).words)


def _stamp(statement: str) -> float:
    """The day on which it says that it was said, or 0. A date that it is about is no stamp."""
    rest, days = without_provenance(statement), [0.0]
    for day in (day for day in _DAY.finditer(statement) if day[0] not in rest):
        with suppress(ValueError, OverflowError, OSError):
            days.append(datetime(int(day[1]), int(day[2]), int(day[3])).timestamp())
    return max(days)
