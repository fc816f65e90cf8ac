"""The memory index as a new conversation is shown it."""

import re
from collections.abc import Iterator

from ..memory.folder import Snapshot
from ..memory.lines import bare_lines
from ..memory.links import entry_of
from ..policies.secrets import redact
from ..settings.messages import say

TAG = "dreamward-memory"
_UNSEEN = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_HOSTS_TAG = re.compile(
    r"<(?=\s*/?\s*(?:dreamward|system|developer|user[-_]|environment_context|(?:local-)?command-|function_|tool_|skill\b"
    r"|instructions\b)|\|)",
    re.IGNORECASE,
)


def index_block(folder: Snapshot, most_bytes: int) -> str:
    """Nothing for an empty index. Of one that is too long, the lines of the newest memories stay, in their order."""
    lines = [line for line in bare_lines(_as_text(folder.files.get(folder.index, ""))) if line.strip()]
    if not lines:
        return ""
    head = [f"<{TAG}>", say("recall.intro", folder=_as_text(str(folder.folder))), ""]
    if _size([*head, *lines, f"</{TAG}>"]) > most_bytes:
        room = most_bytes - _size([*head, "", _left_out(folder, len(lines)), f"</{TAG}>"])
        kept = sorted(_fitting(folder, lines, room))
        lines = [*(lines[number] for number in kept), "", _left_out(folder, len(lines) - len(kept))]
    return "\n".join([*head, *lines, f"</{TAG}>"])


def _fitting(folder: Snapshot, lines: list[str], room: int) -> Iterator[int]:
    def changed(number: int) -> float:
        entry = entry_of(lines[number])
        return folder.modified.get(entry.path, 0) if entry else 0

    for number in sorted(range(len(lines)), key=changed, reverse=True):
        if (size := _size([lines[number]])) <= room:
            room -= size
            yield number


def _left_out(folder: Snapshot, count: int) -> str:
    return say("recall.left_out", count=count, index=folder.index)


def _as_text(text: str) -> str:
    """Whoever wrote it cannot hide words in it, or pass it off as the host's own."""
    return _HOSTS_TAG.sub("&lt;", redact(_UNSEEN.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))))


def _size(lines: list[str]) -> int:
    return sum(len(line.encode(errors="replace")) + 1 for line in lines)
