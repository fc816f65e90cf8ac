"""A new topic file for one statement, where code and no model does the writing."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from itertools import count

from ...policies.quotes import CJK
from ...policies.writes import fold, kind_of
from ..draft import Draft
from ..okf.entries import add_to_vault, now
from ..okf.entry import Entry, topic_text
from .statements import summary
from .topic import compose

_SMALL = {"a", "an", "the", "in", "on", "of", "to", "for", "and", "or", "is", "are", "this", "that", "i", "we", "my"}


def name_for(statement: str) -> str:
    text = re.sub(r"['’]|https?://", "", unicodedata.normalize("NFKC", statement).lower())
    words = [word for word in re.findall(r"[^\W_]+", text) if word not in _SMALL]
    limit = 16 if re.search(f"[{CJK}]", text) else 40
    name = "-".join(words[:5])
    return (name if len(name) <= limit else name[: limit + 1].rpartition("-")[0] or name[:limit]) or "note"


def add_memory(draft: Draft, statement: str, kind: str, reserved: Collection[str] = ()) -> str:
    if draft.vault_project:
        entry = Entry("convention" if kind == "feedback" else "fact", draft.vault_project, statement)
        return add_to_vault(draft, entry, reserved)
    name = free_name(draft, statement, reserved)
    return draft.write(f"{name}.md", compose(name, summary(statement), kind, statement))


def add_entry(draft: Draft, entry: Entry, project: str, reserved: Collection[str] = ()) -> str:
    """`project` is the name of the one whose memory this is, unless it is a vault."""
    if draft.vault_project:
        return add_to_vault(draft, entry, reserved)
    name = free_name(draft, "project profile" if entry.kind == "profile" else entry.heading, reserved)
    return draft.write(f"{name}.md", topic_text(replace(entry, time=entry.time or now()), name, project))


def free_name(draft: Draft, statement: str, reserved: Collection[str] = ()) -> str:
    """A clash gets `-b`, since `-2` would read as a continuation."""
    taken = set(map(fold, {*draft.files, *draft.base.files, *draft.base.problems, *draft.base.others, *reserved}))
    stem = name_for(statement)
    if not draft.is_fit_name(f"{stem}.md") or kind_of(f"{stem}.md") != "memory":
        stem = "note"
    suffixes = ("" if number == 0 else f"-{'z' * (number // 26)}{chr(97 + number % 26)}" for number in count())
    return next(stem + suffix for suffix in suffixes if fold(f"{stem}{suffix}.md") not in taken)
