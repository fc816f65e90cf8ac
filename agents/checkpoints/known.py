"""What has been saved already, so that extraction, a digest and the main model do not each save it."""

from collections.abc import Iterable

from ...memory.format.statements import identity, sentences, statements_of
from ...memory.likeness.similar import Similar
from ...memory.likeness.words import content_words
from ...memory.meaning.backing import Backing
from ...memory.meaning.reading import read
from ...memory.okf.entry import Entry, place_in_vault
from ...memory.run import Run
from ...policies.quotes import fold_text
from ...policies.writes import kind_of
from ..lasting.same import compare
from ..main_model import HELPER

DIGEST = "digest"
"""The helper, and its cursor."""
ANY_MESSAGE = ""
"""A quote that every message holds."""
COMPARED = 20
"""A sentence is compared with so many of the nearest statements."""


class Known:
    def __init__(self, entries: Iterable[Entry] = (), runs: Iterable[Run] = (), project: str = "") -> None:
        """Of a vault's runs, only what they did for `project` counts."""
        self._quotes: dict[str, list[str]] = {
            statement: [] for entry in entries if entry.kind != "source" for statement in sentences(entry.content)
        }
        for run in runs:
            for statement, quotes in _statements(run, project):
                self._quotes.setdefault(statement, []).extend(quotes)
        self._identities = set(map(identity, self._quotes))
        self._similar = Similar({statement: statement for statement in self._quotes})

    def nearest(self, text: str, limit: int) -> list[str]:
        return self._similar.to(text, limit)

    def has(self, text: str, typed: str | None = None) -> bool:
        """Whether it says nothing new. What was saved from the message `typed` is recognised in freer words."""
        parts = sentences(text)
        return bool(parts) and all(self._has(part, typed) for part in parts)

    def _has(self, new: str, typed: str | None) -> bool:
        if identity(new) in self._identities:
            return True
        verdicts = {old: compare(old, new) for old in self.nearest(new, COMPARED)}
        if "same" in verdicts.values() or typed is None:
            return "same" in verdicts.values()
        message, words = fold_text(typed), content_words(new)
        related = [old for old in verdicts if any(quote in message for quote in self._quotes[old])]
        return any(
            verdicts[old] == "different"
            and len(words & content_words(old)) * 2 > len(words)
            and Backing([read(old)]).backs(read(new), "statement")
            for old in related
        )


def added_by(run: Run) -> list[str]:
    return [statement for statement, _ in _statements(run, "")]


def _statements(run: Run, project: str) -> Iterable[tuple[str, list[str]]]:
    """Each with its quotes. The main model gives none, and may have it from any message."""
    for change in run.changes:
        place = place_in_vault(change.path, change.after or change.before or "") if project else None
        if kind_of(change.path) == "memory" and (not place or place[0].casefold() == project.casefold()):
            before, after = (statements_of(change.path, text) for text in (change.before, change.after))
            quotes = [fold_text(quote) for path, quote in run.quotes if path == change.path]
            if run.helper == HELPER:
                quotes.append(ANY_MESSAGE)
            yield from ((new, quotes) for new in after if new not in before)
            if run.helper == "forget":  # what was forgotten must not come back from a turn that is digested later
                yield from ((old, [ANY_MESSAGE]) for old in before if old not in after)
