"""The turns in which the conversation saved a memory by itself, which extraction must not save again."""

import math
import re
from collections.abc import Sequence

from ...memory.okf.entry import in_memory, in_vault
from ...memory.run import Run
from ...memory.store import Memory
from ...policies.writes import kind_of
from ...settings import places
from ...transcripts.turn import Turn
from ..main_model import HELPER
from ..scopes import other_memories, other_scopes
from ..workspace import Workspace

SLACK_SECONDS = 60
"""For a log that is written on another clock than ours."""

_OUR_WRITE = re.compile(r"(?:\S*[_./:])?memory_(?:write|edit|delete)\b")
_OUR_ENTRY = re.compile(r"(?:\S*[_./:])?(?:memory|journal)_write ?")
_OUR_STORE = re.compile(r"(?:\S*[_./:])?store_(decision|fact|learning|convention|profile|source)\b")


def saved_by_itself(workspace: Workspace, turns: Sequence[Turn]) -> set[str]:
    """Their ids. A save in any scope counts, and a call that was refused does not."""
    if not any(turn.calls or turn.wrote for turn in turns):
        return set()
    folders = [workspace.memory.folder, *(places.real(o.directory) for o in other_scopes(workspace.project).values())]
    since = began(turns)
    runs = _saves(workspace.memory, since)
    runs += [run for _, memory in other_memories(workspace) for run in _saves(memory, since)]
    ends = [*(_start(turn) or math.inf for turn in turns[1:]), math.inf]
    return {
        turn.id
        for turn, end in zip(turns, ends, strict=True)
        if any("\0" not in path and any(map(places.real(path).is_relative_to, folders)) for path in turn.wrote)
        or any(_is_of(run, turn) or _is_entry_of(run, turn, end) for run in runs)
    }


def began(turns: Sequence[Turn]) -> float:
    """No run on these turns is older."""
    return min(map(_start, turns), default=0) - SLACK_SECONDS


def _saves(memory: Memory, since: float) -> list[Run]:
    """One that waits, or that the person has turned down, is not to be proposed again either."""
    runs = (run for status in ("committed", "held", "rejected") for run in memory.ledger.with_status(status, since))
    return [run for run in runs if run.helper == HELPER]


def _is_of(run: Run, turn: Turn) -> bool:
    """A server is not told which conversation calls it. The log names the call, and the ledger says that it worked."""
    paths = [c.path for c in run.changes if kind_of(c.path) != "index"] or [c.path for c in run.changes]
    calls = [call for call in turn.calls if _OUR_WRITE.match(call)]
    is_named = any(call.endswith((f" {path}", f"/{path}")) for call in calls for path in paths)
    return is_named and run.started >= _start(turn) - SLACK_SECONDS


def _is_entry_of(run: Run, turn: Turn, end: float) -> bool:
    """Such a call names no file, so its kind and its time have to do."""
    kinds = {match[1] for call in turn.calls if (match := _OUR_STORE.match(call))}
    written = (in_vault(c.path, c.after) or in_memory(c.path, c.after, "") for c in run.changes if c.after)
    is_named = bool(kinds) and any(entry.is_typed and entry.kind in kinds for entry in written)
    if any(map(_OUR_ENTRY.fullmatch, turn.calls)):  # a note in the log is not meant to last, and does not count
        is_named = is_named or any(kind_of(c.path) == "memory" and c.op == "create" for c in run.changes)
    return is_named and _start(turn) - SLACK_SECONDS <= run.started <= end + SLACK_SECONDS


def _start(turn: Turn) -> float:
    return turn.time.timestamp() if turn.time else 0
