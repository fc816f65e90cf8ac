"""Recognising a change that the person has already turned down, or is already being asked about."""

from collections.abc import Iterable, Sequence

from ..policies.writes import kind_of
from .lines import bare_lines
from .links import entry_of
from .run import Change, Run
from .statements import identity, statements_of


class Refusals:
    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = {effect: run.id for run in runs for change in run.changes for effect in _effects(change)}

    def of(self, change: Change) -> str:
        """The run that already did all that this change does, or nothing."""
        runs = [self._runs.get(effect, "") for effect in _effects(change)]
        return runs[0] if runs and all(runs) else ""

    def of_all(self, changes: Sequence[Change]) -> str:
        """The same for a whole run. Its index lines count only if it changes nothing else."""
        runs = [self.of(change) for change in [c for c in changes if kind_of(c.path) != "index"] or changes]
        return runs[0] if runs and all(runs) else ""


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
    return {f"]({entry.path})" if (entry := entry_of(line, path)) else line for line in bare_lines(text or "")}
