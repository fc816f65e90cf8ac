"""One dream at a time on a folder, ours or Claude Code's."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ...settings.messages import say
from ..store import Memory
from .claude_code import ConsolidateLock


@contextmanager
def dream_lock(memory: Memory, take: bool) -> Iterator[str]:
    """Yields why another dream is in the way, or nothing. A dry run only looks."""
    lock = ConsolidateLock(memory.folder, memory.state)
    with ExitStack() as stack:
        busy = "" if stack.enter_context(lock.among_ours()) else say("dream.busy")
        with suppress(OSError):  # no folder yet, or one that cannot be written, which the commit reports
            if not busy and (process := lock.holder()):
                busy = say("dream.locked", process=process)
            elif not busy and take and not lock.take():
                busy = say("dream.busy")
        yield busy
