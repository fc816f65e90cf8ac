"""What `status`, `doctor` and the page all say of a memory, so that they cannot disagree."""

from ...memory.folder import Snapshot
from ...memory.health import format_notes, index_notes, secret_notes
from ...memory.run import Run
from ...memory.store import Memory


def untidy(memory: Memory, folder: Snapshot) -> list[str]:
    """What a dream would repair in the index. A vault's own tools keep theirs."""
    return index_notes(folder) if memory.has_index and not memory.vault_project else []


def of_files(folder: Snapshot) -> list[str]:
    return [*secret_notes(folder.files), *folder.problems.values(), *format_notes(folder.files)]


def still_failing(runs: list[Run]) -> list[Run]:
    """Of runs in order, each helper's latest if it failed. Ctrl-C leaves nothing to repair."""
    latest = {run.helper: run for run in runs if run.status != "skipped" and not run.by_person}
    return [run for run in latest.values() if run.status == "failed" and run.cause != "cli.interrupted"]
