"""The handoff entry at a compaction: the open items and the end of the log, where the next context shows them."""

from datetime import date

from ...memory.draft import Draft
from ...memory.folder import Snapshot
from ...memory.journal.entries import entries_of, stamp_now
from ...memory.journal.log import log_of
from ...memory.journal.scratchpad import items_of, scratchpad_of
from ...memory.run import Run
from ...policies.secrets.filter import MARKER, redact
from ..main_model import as_the_model
from ..workspace import Workspace
from .keeper import add_to_log

LINES = 15
MOST_CHARACTERS = 8000
"""For each of its two parts."""


def hand_off(workspace: Workspace, conversation: str) -> Run:
    def fill(draft: Draft) -> None:
        if text := _text(draft.base):
            add_to_log(draft, stamp_now(conversation, "HANDOFF"), text)

    return as_the_model(workspace.memory, "handoff", conversation, fill, helper="handoff")


def _text(folder: Snapshot) -> str:
    """It quotes no stamp and no earlier handoff, and only whole lines, so that a purge finds every copy."""
    items = [str(item) for item in items_of(_clean(scratchpad_of(folder))) if not item.is_done]
    entries = [entry for entry in entries_of(log_of(folder, date.today())) if "HANDOFF" not in entry.stamp[:12]]
    lines = [line for entry in entries[-LINES:] for line in _clean(entry.text).split("\n") if line.strip()]
    parts = {
        "**Open scratchpad items:**": _fitting(items),
        "**Recent daily log context:**": [f"> {line}" for line in _fitting(lines[::-1][:LINES])[::-1]],
    }
    body = "\n\n".join("\n".join([title, *part]) for title, part in parts.items() if part)
    return body and f"## Session Handoff\n{body}"


def _fitting(lines: list[str]) -> list[str]:
    kept, room = [], MOST_CHARACTERS
    for line in lines:
        if len(line) < room:
            kept.append(line)
            room -= len(line) + 1
    return kept


def _clean(text: str) -> str:
    return MARKER.sub("…", redact(text))
