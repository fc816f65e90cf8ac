"""What is added to a prompt: what has changed since the conversation began, a skill that it names, and memories.

The host waits for this before every prompt, so on the usual way it imports nothing that takes time.
"""

import time
from zlib import crc32

from ...recall.choose import Recalled, choose, top_hits
from ...recall.recalled import recalled_text
from ...recall.text import inert, size_of
from . import Payload, ongoing

if ongoing.TYPE_CHECKING:
    from .outlook import Outlook

KEPT_FOR_RECALL = 2000
"""Bytes."""
HITS_BYTES, HIT_LINES = 2500, 23
"""For the journal's top hits together, and for each, which makes 80 lines with their headings."""


def add_to_prompt(payload: Payload, outlook: "Outlook") -> tuple[list[str], str]:
    """The texts for the model, and a message for the person."""
    texts, pause, skills = [], "", payload.known.get("skills", {})
    if _is_behind(payload, outlook):
        from .session import session_of

        with session_of(payload) as session:
            texts.append(session.catch_up(payload.host.most_bytes - KEPT_FOR_RECALL))
            pause, skills = session.pause(), session.conversation.skills
    if skill := skills.get(_called_by(payload.prompt)):
        texts.append(outlook["words"]["invoked"].format(file=inert(skill)))
    if not ongoing.is_paused(payload, outlook):
        texts += _memories(payload, outlook, payload.host.most_bytes - sum(map(size_of, texts)))
    return texts, f"dreamward: {pause}" if pause else ""


def _is_behind(payload: Payload, outlook: "Outlook") -> bool:
    """Whether what the conversation was given may no longer hold."""
    known = payload.known
    if not known.get("has_started"):
        return False
    if known["version"] != [outlook["version"], ongoing.is_paused(payload, outlook), payload.here]:
        return True
    has_expired = known["expires"] is not None and known["expires"] <= time.time()
    return has_expired or ongoing.has_changed(known["watched"])


def _called_by(prompt: str) -> str:
    """The name of the skill that the prompt may call."""
    words = prompt.split(maxsplit=1)
    return words[0][1:] if words and words[0].startswith(("/", "$")) else ""


def _memories(payload: Payload, outlook: "Outlook", room: float) -> list[str]:
    """Each memory comes once in a conversation."""
    file = ongoing.file_of("recalled", payload.conversation)
    before = set(ongoing.load(file).get("keys", ()) if payload.conversation else ())
    texts, given = [], set(before)
    if outlook["recall"]:
        texts.append(recall(outlook, payload.cwd, payload.prompt, given, room))
    if outlook["journal"] == "per-turn":
        texts.append(_hits(outlook, payload.prompt, given, room - sum(map(size_of, texts))))
    if given != before:
        ongoing.save(file, {"keys": list(given)})
    return texts


def recall(outlook: "Outlook", cwd: str, prompt: str, given: set[int], room: float) -> str:
    """The memories in the text are added to `given`."""
    found: list[tuple[str, Recalled]] | None = None
    if outlook["recall"] == "selector":
        from .selector import selected

        found = selected(cwd, prompt, [(folder, _Given(folder, given)) for folder, _ in outlook["folders"]])
    if found is None:
        found = _by_keyword(outlook, prompt, given)
    text, count = recalled_text(found[: outlook["limit"]], outlook["words"], room)
    given.update(_checksum(folder, memory.key) for folder, memory in found[:count])
    return text


def _by_keyword(outlook: "Outlook", prompt: str, given: set[int]) -> list[tuple[str, Recalled]]:
    """Scores of two folders cannot be compared, so they take turns."""
    limit = outlook["limit"]
    best = {folder: choose(folder, state, prompt, _Given(folder, given), limit) for folder, state in outlook["folders"]}
    return [(folder, best[folder][at]) for at in range(limit) for folder in best if at < len(best[folder])]


def _hits(outlook: "Outlook", prompt: str, given: set[int], room: float) -> str:
    folder, state = outlook["folders"][0]
    found = top_hits(folder, state, prompt, _Given(folder, given))
    text, count = recalled_text([(folder, hit) for hit in found], outlook["words"], min(room, HITS_BYTES), HIT_LINES)
    given.update(_checksum(folder, hit.key) for hit in found[:count])
    return text


class _Given:
    """Only checksums are kept, as a memory's path may say what it holds."""

    def __init__(self, folder: str, checksums: set[int]) -> None:
        self.folder, self.checksums = folder, checksums

    def __contains__(self, key: object) -> bool:
        return _checksum(self.folder, str(key)) in self.checksums


def _checksum(folder: str, key: str) -> int:
    return crc32(f"{folder}\0{key}".encode(errors="replace"))
