"""What is added to a prompt: what has changed since the conversation began, a skill that it names, and memories.

The host waits for this before every prompt, so on the usual way it imports nothing that takes time.
"""

import time
from zlib import crc32

from ...recall.choose import Recalled, choose, top_hits
from ...recall.recalled import recalled_text
from ...recall.text import inert, size_of
from . import ongoing

if ongoing.TYPE_CHECKING:
    from .ongoing import Record

KEPT_FOR_RECALL = 2000
"""Bytes."""
HITS_BYTES, HIT_LINES = 2500, 23
"""For the journal's top hits together, and for each, which makes 80 lines with their headings."""


def add_to_prompt(host: str, payload: dict[str, str]) -> dict[str, object]:
    outlook, known = ongoing.outlook_for(payload), ongoing.load(ongoing.conversation_file(payload))
    is_paused, room, prompt = ongoing.is_paused(outlook, payload), ongoing.room_in(host), payload.get("prompt", "")
    texts, message = [], ""
    if known.get("has_started") and _is_behind(known, [outlook["version"], is_paused, payload.get("here", "")]):
        from .session import session_of

        with session_of(host, payload) as session:
            texts.append(session.catch_up(room - KEPT_FOR_RECALL))
            message = session.pause()
        known["skills"] = session.conversation.skills
    word = "".join(prompt.split(maxsplit=1)[:1])
    if word[:1] in "/$" and (skill := known.get("skills", {}).get(word[1:])):
        texts.append(outlook["words"]["invoked"].format(file=inert(skill)))
    finders = [recall] * bool(outlook["recall"]) + [_hits] * (outlook["journal"] == "per-turn")
    for find in () if is_paused else finders:
        file = ongoing.file_of("recalled", payload.get("session_id", ""))
        given = set(ongoing.load(file).get("keys", ()) if payload.get("session_id") else ())
        text, keys = find(outlook, payload, given, room - sum(map(size_of, texts)))
        if keys:
            ongoing.save(file, {"keys": [*given, *keys]})
        texts.append(text)
    return ongoing.answer("UserPromptSubmit", texts, message and f"dreamward: {message}")


def _is_behind(known: "Record", version: list[object]) -> bool:
    if known["version"] != version or (known.get("expires") or float("inf")) <= time.time():
        return True
    return any(ongoing.stamp_of(file) != stamp for file, stamp in known.get("watched", {}).items())


def recall(outlook: "Record", payload: dict[str, str], given: set[int], room: float) -> tuple[str, list[int]]:
    """The text, and the keys of the memories in it."""
    found: list[tuple[str, Recalled]] | None = None
    if outlook["recall"] == "selector":
        from .selector import selected

        found = selected(payload, [(folder, _Given(folder, given)) for folder, _ in outlook["folders"]])
    if found is None:
        prompt, limit = payload.get("prompt", ""), outlook["limit"]
        lists = [(f, choose(f, state, prompt, _Given(f, given), limit)) for f, state in outlook["folders"]]
        # Scores of two folders cannot be compared, so they take turns.
        found = [(folder, memories[at]) for at in range(limit) for folder, memories in lists if at < len(memories)]
    text, count = recalled_text(found[: outlook["limit"]], outlook["words"], room)
    return text, [_checksum(folder, memory.key) for folder, memory in found[:count]]


def _hits(outlook: "Record", payload: dict[str, str], given: set[int], room: float) -> tuple[str, list[int]]:
    folder, state = outlook["folders"][0]
    found = top_hits(folder, state, payload.get("prompt", ""), _Given(folder, given))
    text, count = recalled_text([(folder, hit) for hit in found], outlook["words"], min(room, HITS_BYTES), HIT_LINES)
    return text, [_checksum(folder, hit.key) for hit in found[:count]]


class _Given:
    """Only checksums are kept, as a memory's path may say what it holds."""

    def __init__(self, folder: str, checksums: set[int]) -> None:
        self.folder, self.checksums = folder, checksums

    def __contains__(self, key: object) -> bool:
        return _checksum(self.folder, str(key)) in self.checksums


def _checksum(folder: str, key: str) -> int:
    return crc32(f"{folder}\0{key}".encode(errors="replace"))
