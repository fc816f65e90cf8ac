"""An import into several folders as one run. Each folder's history has its own part of it."""

import json
from dataclasses import replace
from pathlib import Path

from ...memory import history
from ...memory.run import Run
from ...memory.store import Memory
from ...settings.messages import say
from .imported import Imported

_TELLING = ("failed", "held", "committed", "proposed", "unchanged", "skipped")


def as_one_run(memory: Memory, imported: list[Imported]) -> Run:
    """`memory` is the one in which `undo` will look for its id."""
    whole = _joined("import", [(one.target, one.run) for one in imported])
    parts = [json.dumps([str(one.target), one.run.id]) for one in imported if one.run.status == "committed"]
    with memory.ledger.transaction():
        memory.ledger.mark_handled(_cursor(whole.id), parts)
    return whole


def undo(memory: Memory, name: str) -> Run:
    """Any run. Of an import into several folders, each part that is still in force."""
    if not (parts := sorted(memory.ledger.handled(_cursor(name)))):
        return history.undo(memory, name)
    runs, pairs = list[tuple[Path, Run]](), list(map(json.loads, parts))
    for folder, part in pairs:
        with Memory(Path(folder)) as other:
            if not other.ledger.get(part).undone_by or (not runs and part == pairs[-1][1]):  # which says so
                runs.append((other.folder, history.undo(other, part)))
    whole = _joined("undo", runs)
    return replace(
        whole, undoes=name, reason=whole.reason if whole.status == "failed" else say("memory.undid", run=name)
    )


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
