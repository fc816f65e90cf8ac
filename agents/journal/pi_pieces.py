"""The pieces by which an import from pi-memory tells what is new from what came before."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...memory.journal.entries import Entry, entries_of, without_entries
from ...memory.journal.scratchpad import items_of
from ...memory.state.receipts import Arrivals

_BLOCK = re.compile(r"(?m)^[ \t]*(`{3,}|~{3,})[^`\n]*\n(?:.*\n)*?[ \t]*\1.*|^\|.*\n\|[-:| ]+$|^.*\S.*")
_HEADING = re.compile(r"#{1,6} .*")


def key_of(path: str, entry: Entry) -> tuple[str, ...]:
    """An item that was ticked since, on either side, is still the same."""
    return path, entry.stamp, re.sub(r"\A- \[[xX]\]", "- [ ]", entry.text)


def keyed_pieces(path: str, entry: Entry) -> dict[tuple[int, int], tuple[str, ...]]:
    """The key of each paragraph and list item, by its span. An overwrite restates old text under a new stamp."""
    stamp = "" if "last updated" in entry.stamp else entry.stamp
    heading, keys = "", {}
    for piece in entries_of(entry.text, finely=True):
        heading = found[0] if (found := _HEADING.match(piece.text)) else heading
        if not _HEADING.fullmatch(piece.text) and not piece.text.endswith((":", "\uff1a")):
            keys[piece.start, piece.end] = key_of(path, replace(piece, stamp=stamp + heading))
    return keys


def growth(path: str, entry: Entry, arrivals: Arrivals) -> str:
    """Its text without the pieces that came before. Headings and lead-ins stay with whatever is new."""
    keys = keyed_pieces(path, entry)
    if not (old := [Entry("", "", *span) for span, key in keys.items() if arrivals.came_before(*key)]):
        return entry.text
    return without_entries(entry.text, old).rstrip() if len(old) < len(keys) else ""


def lines_of(text: str) -> Iterator[Entry]:
    """A scratchpad's items with their stamps, its blocks of code and heads of tables, and each other line."""
    stamps, above = {item.line: item.stamp for item in items_of(text) if item.stamp}, 0
    for block in _BLOCK.finditer(text):
        number = text.count("\n", 0, block.start())
        if number + 1 not in stamps:
            yield Entry(stamps.get(number, ""), block[0], above if number in stamps else block.start(), block.end() + 1)
        above = block.start()


def spaced(text: str, entries: list[Entry], new: list[Entry]) -> Iterator[str]:
    """Each new one with the blank lines above it, but for an item that carries on the list which is here."""
    starts, end, follows_new = {entry.start for entry in new}, 0, False
    for entry in entries:
        if entry.start in starts:
            gap = text[end : entry.start] if follows_new or not items_of(entry.text) else ""
            yield gap + str(entry)
        end, follows_new = entry.end, entry.start in starts
