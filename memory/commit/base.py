"""Checking that the folder is still as a draft found it. A topic file must be as it was; of others, only its lines."""

from pathlib import Path

from ...policies.writes import kind_of
from ...settings.errors import DreamwardError
from ..draft import Draft
from ..folder import read_folder
from ..format.lines import LineConflictError, replay
from ..run import Change, Run


def rebased(folder: Path, run: Run) -> list[Change]:
    """The run's changes as they apply to the folder now. Raises if somebody's edit is in the way."""
    now = read_folder(folder, [change.path for change in run.changes])
    changes: list[Change] = []
    for change in run.changes:
        if change.path in now.problems:
            raise _conflict(run, change.path)
        current = now.files.get(change.path)
        try:
            after = _replayed(change, current)
        except LineConflictError:
            raise _conflict(run, change.path) from None
        if after != current:
            changes.append(Change(change.path, current, after))
    return changes


def check_heirs(draft: Draft) -> None:
    """A statement that went as the duplicate of one in an untouched file must still stand there."""
    heirs = {heir for _, heir in draft.run.moved if kind_of(heir) == "memory"}
    now = read_folder(draft.base.folder, heirs).files if heirs else {}
    for heir in sorted(heirs):
        if now.get(heir) != draft.base.files.get(heir):
            raise DreamwardError("memory.stale", path=heir)


def _replayed(change: Change, current: str | None) -> str | None:
    if current == change.before:
        return change.after
    kind = kind_of(change.path)
    if kind == "memory":
        raise LineConflictError
    texts = change.before or "", change.after or "", current or ""
    if kind == "index":
        return replay(*texts) or None
    from ..journal.log import replayed  # not loaded unless there is a journal

    return replayed(change.path, *texts) or None


def _conflict(run: Run, path: str) -> DreamwardError:
    if run.status == "held":
        return DreamwardError("memory.approve_conflict", path=path)
    return DreamwardError("memory.undo_conflict" if run.undoes else "memory.stale", path=path)
