"""The scratchpad: a checklist among whatever else the person keeps in that file."""

import re
from dataclasses import dataclass

from ...policies.writes import fold
from ..folder import Snapshot
from ..format.lines import plain
from ..format.stamps import STAMP
from .entries import Entry, text_in

TITLE = "# Scratchpad"


@dataclass(frozen=True)
class Item:
    line: int
    """Counted from 0."""
    text: str
    is_done: bool
    stamp: str

    def __str__(self) -> str:
        return f"- [{'x' if self.is_done else ' '}] {self.text}"

    @property
    def time(self) -> str:
        return Entry(self.stamp, "").time


def scratchpad_path(folder: Snapshot) -> str:
    """As it is spelt there."""
    return next((path for path in (*folder.files, *folder.problems) if fold(path) == "scratchpad.md"), "SCRATCHPAD.md")


def scratchpad_of(folder: Snapshot) -> str:
    return text_in(folder, scratchpad_path(folder))


def items_of(text: str) -> list[Item]:
    lines = plain(text).split("\n")
    return [
        Item(number, found[2].strip(), found[1] != " ", above if re.match(STAMP, above) else "")
        for number, (above, line) in enumerate(zip(["", *lines], lines, strict=False))
        if (found := re.match(r"- \[([ xX])\] (.*\S)", line))
    ]


def with_lines(text: str, *lines: str) -> str:
    text = plain(text) or f"{TITLE}\n\n"
    return "".join(f"{line}\n" for line in (text.removesuffix("\n"), *lines))


def ticked(text: str, item: Item, is_done: bool) -> str:
    lines = plain(text).split("\n")
    lines[item.line] = f"- [{'x' if is_done else ' '}{lines[item.line][4:]}"
    return "\n".join(lines)


def cleared(text: str) -> str:
    """Without the items that are done, and their stamps."""
    done = [item for item in items_of(text) if item.is_done]
    gone = {item.line for item in done} | {item.line - 1 for item in done if item.stamp}
    return "".join(line for number, line in enumerate(re.findall(r".*\n|.+", plain(text))) if number not in gone)
