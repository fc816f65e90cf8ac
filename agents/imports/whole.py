"""An import into several folders as one run. Each folder's history has its own part of it."""

import json
from dataclasses import replace
from pathlib import Path

from ...memory import history
from ...memory.run import Run
from ...memory.store import Memory
from ...settings.errors import InputError
from ...settings.messages import say
from .imported import Imported

_TELLING = ("failed", "held", "committed", "proposed", "unchanged", "skipped")


def as_one_run(memory: Memory, imported: list[Imported]) -> Run:
    """`memory` is the one in which `undo` will look for its id."""
    return _recorded(memory, "import", [(one.target, one.run) for one in imported])


def get(memory: Memory, name: str) -> Run:
    """Any run, by what the ledger takes or by the id of an import into several folders."""
    if not (parts := _parts(memory, name)):
        return memory.ledger.get(name)
    first = parts[0][1]
    undoers = [run.undone_by for _, run in parts]
    undone_by = undoers[-1] if all(undoers) else ""
    return replace(_joined(first.helper, parts), id=name, started=first.started, undone_by=undone_by)


def has_run(memory: Memory, name: str) -> bool:
    try:
        return bool(get(memory, name))
    except InputError:
        return False


def undo(memory: Memory, name: str) -> Run:
    """Any run. Of an import into several folders, each part that is still in force."""
    if not (parts := _parts(memory, name)):
        return history.undo(memory, name)
    in_force = [(folder, run) for folder, run in parts if not run.undone_by]
    undos = []
    for folder, run in in_force or parts[-1:]:  # with none in force, the last one says that it is undone
        with Memory(folder) as other:
            undos.append((folder, history.undo(other, run.id)))
    whole = _recorded(memory, "undo", undos)
    reason = whole.reason if whole.status == "failed" else say("memory.undid", run=name)
    return replace(whole, undoes=name, reason=reason)


def _recorded(memory: Memory, helper: str, runs: list[tuple[Path, Run]]) -> Run:
    whole = _joined(helper, runs)
    parts = [json.dumps([str(folder), run.id]) for folder, run in runs if run.status == "committed"]
    with memory.ledger.transaction():
        memory.ledger.mark_handled(_cursor(whole.id), parts)
    return whole


def _parts(memory: Memory, name: str) -> list[tuple[Path, Run]]:
    parts = []
    for folder, part in map(json.loads, sorted(memory.ledger.handled(_cursor(name)))):
        with Memory(Path(folder)) as other:
            parts.append((other.folder, other.ledger.get(part)))
    return parts


def _joined(helper: str, runs: list[tuple[Path, Run]]) -> Run:
    whole = Run(helper, status="unchanged")
    if runs:
        telling = min((run for _, run in runs), key=lambda run: _TELLING.index(run.status))
        whole.status, whole.reason = telling.status, telling.reason
    whole.changes = [replace(one, path=str(folder / one.path)) for folder, run in runs for one in run.changes]
    whole.notes = list(dict.fromkeys(note for _, run in runs for note in run.notes))
    return whole


def _cursor(name: str) -> str:
    return f"parts of {name}"
