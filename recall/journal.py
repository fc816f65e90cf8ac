"""The journal's share of a conversation's context: open items, today's log, long-term memory and yesterday's log."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from ..memory.folder import Snapshot, read_folder
from ..memory.journal.entries import entries_of
from ..memory.journal.log import log_of, log_path
from ..memory.journal.long_term import long_term_of
from ..memory.journal.scratchpad import items_of, scratchpad_of, scratchpad_path
from ..memory.store import state_key
from ..settings import places
from ..settings.errors import DreamwardError
from ..settings.messages import say
from ..settings.schema import Settings
from .budget import Budget
from .parts import Living, Part, Section, harmless

ITEMS = Budget(2000, 120, "start", "\n")
LOG = Budget(3000, 120, "end")
LONG_TERM = Budget(4000, 150, "both")


def renewal_file(folder: Path) -> Path:
    """It changes with each long-term write, forget and restore."""
    return places.home() / "state" / state_key(folder) / "renewed"


def journal_parts(folder: Path, settings: Settings, is_short_of_room: bool = False) -> Living:
    """An empty section is given too, so that it can take the place of an earlier one that was not."""
    files, today = read_folder(folder), date.today()
    yesterday, pad = today - timedelta(1), scratchpad_path(files)

    def part(tag: str, label: object, rank: int, read: Callable[[], Iterable[str]], budget: Budget) -> Part:
        try:
            text = replace(budget, in_bytes=is_short_of_room).cut(list(read()))
        except DreamwardError as error:
            text = harmless(str(error))
        title = say(f"journal.context_{tag}", today=today, yesterday=yesterday)
        return Part(f"journal {tag}", Section(tag), f"{title}\n{text or say('journal.empty')}", str(label), rank)

    tool = "memory" if settings.profile == "pi-memory" else "journal"
    guidance = [say("journal.guidance", tool=tool)]
    if settings.writing:
        guidance.append(say("journal.guidance_writing", tool=tool))
    parts = [
        Part("journal", Section("journal"), " ".join(guidance)),
        part("scratchpad", folder / pad, 1, lambda: _open_items(files), ITEMS),
        part("today", folder / log_path(today), 3, lambda: _entries(files, today), LOG),
        part("longterm", say("journal.where_longterm", tool=tool), 4, lambda: long_term_of(files).values(), LONG_TERM),
        part("yesterday", folder / log_path(yesterday), 4, lambda: _entries(files, yesterday), LOG),
    ]
    watched = [renewal_file(folder), folder / files.index]
    if settings.journal_refresh == "per-turn":
        watched += [folder, folder / pad, folder / log_path(today), folder / log_path(yesterday)]
    return Living(parts, watched, datetime.combine(today + timedelta(1), time()).timestamp())


def _open_items(files: Snapshot) -> Iterator[str]:
    return (str(item) for item in items_of(scratchpad_of(files)) if not item.is_done)


def _entries(files: Snapshot, day: date) -> Iterator[str]:
    return map(str, entries_of(log_of(files, day)))
