"""Checking one entry of a digest against the conversation that it cites.

The person's own words back any entry. The assistant's may repeat what a file told it, so they back only a report:
whatever would steer a later conversation waits for the person.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import TYPE_CHECKING

from ...memory.draft import Evidence
from ...memory.format.statements import shorten
from ...memory.okf.entries import check_entry
from ...memory.okf.entry import DIGESTED, Entry
from ...memory.okf.vault import canonical
from ...memory.review.sources import find_unsourced
from ...policies.injection import find_instructions
from ...policies.quotes import find_quote
from ...policies.secrets.filter import redact
from ...policies.verdict import Denied
from ...recall.text import seen
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..lasting.pastes import has_paste, own_words
from .steering import steers

if TYPE_CHECKING:
    from .reply import Noted

MOST_CHARACTERS = 1200
MOST_TAGS = 5


@dataclass(frozen=True)
class Cited:
    entry: Entry
    quote: str
    """As `why` shows it."""
    turn: Turn
    doubt: str = ""
    """Why it has to wait for the person, or nothing."""


def cite(noted: "Noted", turns: Sequence[Turn], project: str, vocabulary: Mapping[str, list[str]]) -> Cited:
    """Raises `Denied` for an entry that is refused."""
    kind, content, description = noted.entry_type.strip().lower(), noted.content.strip(), noted.description or ""
    check_entry(Entry(kind, "", content, description, tuple(noted.tags or ())))
    if kind not in DIGESTED:
        raise Denied("checkpoints.bad_kind", kind=ascii(redact(kind)[:40]), kinds=", ".join(DIGESTED))
    if len(content) > MOST_CHARACTERS:
        raise Denied("checkpoints.too_long", most=MOST_CHARACTERS, count=len(content))
    turn, is_persons = _source(noted.quote, turns)
    theirs, assistants = [own_words(turn.typed)], [turn.reply, turn.answers]
    is_theirs = is_persons and not _unsourced(content, theirs, turn)
    unsourced = [] if is_theirs else _unsourced(content, theirs + assistants, turn)
    doubt = ""
    if unsourced:
        doubt = say("review.unsourced", count=len(unsourced), text=shorten(unsourced[0], 160))
    elif not is_theirs and (kind == "convention" or steers(content) or any(map(find_instructions, assistants))):
        doubt = say("checkpoints.only_assistant")
    if len(description) > 200 or _unsourced(description, [content], turn) or (not is_theirs and steers(description)):
        description = ""  # every conversation loads it, and code can write one
    tags = [tag for tag in canonical(noted.tags or (), vocabulary) if len(tag) <= 30][:MOST_TAGS]
    time = turn.time.astimezone(UTC).isoformat() if turn.time else ""
    more = _more(noted, kind, turns) | ({} if is_theirs or unsourced else {"said_by": "assistant"})
    quote = shorten(redact(noted.quote), 2000)
    quote = quote if is_persons else say("checkpoints.assistant_said", quote=quote)
    return Cited(Entry(kind, project, content, description, tuple(tags), time, more=more), quote, turn, doubt)


def _source(quote: str, turns: Sequence[Turn]) -> tuple[Turn, bool]:
    """The turn, and whether the words are the person's."""
    messages = [*(turn.answers for turn in turns), *(turn.reply for turn in turns), *(turn.typed for turn in turns)]
    try:
        speaker, number = divmod(find_quote(quote, messages), len(turns))
    except Denied as denial:
        raise Denied("checkpoints.not_said") if denial.verdict.rule == "write.quote_not_found" else denial from None
    return turns[number], speaker == 2


def _unsourced(text: str, sources: list[str], turn: Turn) -> list[str]:
    """Whatever was pasted into the message is foreign."""
    pasted = [turn.typed] if has_paste(turn.typed) else []
    files = {"entry.md": f".\n\n{text}"}  # so that no part of it is taken for frontmatter
    found = find_unsourced({}, files, Evidence(files, {"entry.md": sources}, pasted))
    hides_characters = seen(text) != text.replace("\r\n", "\n")
    return found or ([text] if hides_characters else [])


def _more(noted: "Noted", kind: str, turns: Sequence[Turn]) -> dict[str, str]:
    more, change = {}, (noted.openspec_change_id or "").strip()
    if re.fullmatch(r"[\w.-]{1,100}", change) and any(change in " ".join((t.typed, t.reply, *t.calls)) for t in turns):
        more["openspec_change_id"] = change
    if kind in ("fact", "convention") and noted.confidence is not None and 0 <= noted.confidence <= 1:
        more["confidence"] = str(noted.confidence)
    return more
