"""Once a day, after a run: clearing out of a memory's state what is older than `history.days`."""

import time
from contextlib import suppress

from ..memory.cards.captured import Captured
from ..memory.external import record_external
from ..memory.run import Run
from ..memory.state import retention
from ..memory.state.seen import FILE as SEEN
from ..memory.store import Memory
from ..settings import places
from ..settings.errors import DreamwardError
from ..settings.messages import say
from .dream import CURSOR as DREAMT
from .dream import fingerprint
from .extraction.lateness import SAID


def clear_old(memory: Memory, days: int) -> None:
    """The work that it follows is done, so a failure is a run of its own."""
    if memory.folder.parent == places.real(places.home() / "conversations"):
        return  # its history tells which turns were said in Chat
    try:
        _clear(memory, time.time() - days * 24 * 3600)
    except (DreamwardError, OSError) as error:
        memory.settle(Run("expire", cause="files.not_pruned"), "failed", say("files.not_pruned", cause=error))


def _clear(memory: Memory, before: float) -> None:
    with memory.locked():
        seen = memory.state / SEEN
        if seen.exists() and seen.stat().st_mtime < before:  # or the runs since then would pass for outside edits
            record_external(memory)
        folder = memory.snapshot()
        retention.expire(memory.ledger, {*folder.files, *folder.problems}, before)
        waiting = [(c.path, c.after) for run in memory.ledger.with_status("held") for c in run.changes if c.after]
        texts = {fingerprint(path, text) for path, text in (*folder.files.items(), *waiting)}
        for cursor in (DREAMT, SAID):
            retention.narrow(memory.ledger, cursor, texts)
    if Captured.exists():
        with Captured() as captured:
            captured.expire(before)
    left_over = [file for file in places.home().glob("state/inbox/*") if file.suffix in (".aside", ".damaged", ".new")]
    for file in (*left_over, *memory.state.glob("run-*.lock")):
        with suppress(OSError):
            if file.stat().st_mtime < before:
                file.unlink()
