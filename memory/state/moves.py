"""A folder's state is named after its path, so the history of a folder that has moved must be found again."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ...policies.writes import INDEX, kind_of
from ...settings import places
from ...settings.errors import DreamwardError
from ..folder import read_folder
from .ledger import Ledger

LABEL = "folder"
"""The file that says whose state this is."""
SAMPLE = 40
"""So many of a history's latest changes are compared with a folder."""


def portable(folder: Path) -> Path:
    """A real folder's name in the state. Inside the home it is relative, so the home can move."""
    home = places.home()
    return folder.relative_to(home) if folder.is_relative_to(home) else folder


def label(state: Path, folder: Path) -> None:
    with suppress(OSError), open(os.open(state / LABEL, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(os.fsencode(portable(folder).as_posix()))


def may_have_moved(folder: Path, ledger: Ledger) -> bool:
    """It has memories, and no run accounts for them."""
    return not ledger.moments("committed", limit=1) and os.path.isfile(folder / INDEX)


def follow(folder: Path, ledger: Ledger) -> None:
    """Take over the history of a folder that is gone, if this one holds most of what that history wrote last."""
    for file in sorted(ledger.file.parent.parent.glob(f"*/{LABEL}")):
        with suppress(OSError, ValueError, DreamwardError):  # another folder's trouble must not stop this one
            if os.path.lexists(places.home() / os.fsdecode(file.read_bytes())):
                continue
            with Ledger(file.parent.name) as old:
                if not _has_written(old, folder):
                    continue
                take_history(ledger, old)
            shutil.rmtree(file.parent)  # or a purge would miss its copies
            return


def take_history(ledger: Ledger, old: Ledger) -> None:
    """Call it under the memory's lock."""
    (ledger.file.parent / "seen.db").unlink(missing_ok=True)  # it would take the old runs for new ones
    ledger.take_in(old)


def _has_written(old: Ledger, folder: Path) -> bool:
    last_runs = {path: run for _, run, path in reversed(old.latest_changes(SAMPLE)) if kind_of(path) != "index"}
    changes = [old.change(run, path) for path, run in last_runs.items()]
    written = [change for change in changes if change.after is not None]
    files = read_folder(folder, [change.path for change in written]).files
    found = [change for change in written if files.get(change.path) == change.after]
    return bool(found) and 2 * len(found) >= len(written)
