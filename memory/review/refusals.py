"""Recognising a change that the person has already turned down, or is already being asked about."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ...policies.writes import kind_of
from ..format.lines import bare_lines, plain
from ..format.links import USUAL_ENTRY, entry_of
from ..format.statements import identity, statements_of
from ..run import Change, Run


class Refusals:
    def __init__(self, runs: Iterable[Run]) -> None:
        self._changes = [(run.id, change) for run in runs for change in run.changes]

    @cached_property
    def _all(self) -> dict[tuple[str, ...], str]:
        return {effect: run for run, change in self._changes for effect in _effects(change)}

    @cached_property
    def _but_entries(self) -> dict[tuple[str, ...], str]:
        """Each run holds two copies of the whole index, whose entries bear only on another change of an index."""
        return {effect: run for run, change in self._changes for effect in _effects(_without_entries(change))}

    def of(self, change: Change) -> str:
        """The run that already did all that this change does, or nothing."""
        known = self._all if kind_of(change.path) == "index" else self._but_entries
        runs = [known.get(effect, "") for effect in _effects(change)]
        return runs[0] if all(runs) else ""

    def of_all(self, changes: Sequence[Change]) -> str:
        """The same for a whole run. Its index lines count only if it changes nothing else."""
        beside_indexes = [change for change in changes if kind_of(change.path) != "index"]
        runs = [self.of(change) for change in beside_indexes or changes]
        return runs[0] if runs and all(runs) else ""


def _without_entries(change: Change) -> Change:
    if kind_of(change.path) != "index":
        return change
    return Change(change.path, *(USUAL_ENTRY.sub("", plain(text or "")) for text in (change.before, change.after)))


def _effects(change: Change) -> list[tuple[str, ...]]:
    """A statement is the same wherever it is added, so that a new file name does not make a proposal new."""
    before, after = (_items(change.path, text) for text in (change.before, change.after))
    effects: list[tuple[str, ...]] = [("add", statement) for statement in sorted(after - before)]
    effects += [("drop", change.path, statement) for statement in sorted(before - after)]
    return effects or [("edit", change.path, change.before or "", change.after or "")]


def _items(path: str, text: str | None) -> set[str]:
    """An index entry stands for the file that it lists, whatever its words."""
    if kind_of(path) != "index":
        return set(map(identity, statements_of(path, text)))
    return {f"]({entry.path})" if (entry := entry_of(line, path)) else line for line in set(bare_lines(text or ""))}
