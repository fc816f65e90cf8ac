"""What an application's agent is told of one end user before it replies. The reply waits for this."""

import math
from contextlib import suppress
from pathlib import Path

from ...memory.commit.place import place_of
from ...memory.format.index import loaded_lines
from ...memory.format.lines import bare_lines
from ...memory.store import state_key
from ...policies.writes import INDEX
from ...recall.choose import choose
from ...recall.parts import digest_of, harmless
from ...recall.recalled import WORDS, recalled_text
from ...settings import places
from ...settings.messages import say
from ...settings.schema import Settings


def context(folder: Path, settings: Settings, prompt: str) -> str:
    """The index and the memories that bear on the prompt, without any path of this machine. Empty if there are none."""
    if not settings.memory_enabled:
        return ""
    state = places.home() / "state" / state_key(folder)
    index = safe_index(folder, state)
    found = choose(str(folder), str(state), prompt, (), settings.recall_limit) if settings.recall_enabled else []
    words = {word: say(f"guidance.{word}", days="{days}", file="") for word in WORDS}
    recalled, _ = recalled_text([("", memory) for memory in found], words, math.inf)
    if not (index or recalled):
        return ""
    memory = "\n\n".join(filter(None, [say("library.guidance"), index]))
    return "\n\n".join(filter(None, [f"<dreamward-memory>\n{memory}\n</dreamward-memory>", recalled]))


def safe_index(folder: Path, state: Path) -> str:
    """To look for secrets in a full index takes longer than all the rest, so one that had none is known by its hash."""
    text, checked = "", state / "index.checked"
    with suppress(OSError, UnicodeError), place_of(folder) as place:
        text = (place.read(INDEX) or b"").decode("utf-8-sig")
    if not (text := "\n".join(bare_lines(text)[: loaded_lines(text)]).strip()):
        return ""
    with suppress(OSError):
        if checked.read_bytes() == digest_of(text).encode():
            return text
    if (safe := harmless(text)) == text:
        with suppress(OSError):
            checked.touch(0o600)
            checked.write_bytes(digest_of(text).encode())
    return safe
