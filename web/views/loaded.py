"""What is loaded."""

from pathlib import Path

from ...hosts.inventory import inventory_of
from ...memory.format.index import MAX_BYTES, MAX_LINES
from ..visit import Page, Visit


def loaded(visit: Visit) -> Page:
    def short(name: str) -> str:
        for folder, mark in ((visit.workspace.project.checkout, ""), (Path.home(), "~/")):
            if Path(name).is_relative_to(folder):
                return mark + Path(name).relative_to(folder).as_posix()
        return name

    values = {"inventory": inventory_of(visit.workspace), "lines": MAX_LINES, "bytes": MAX_BYTES, "short": short}
    return Page("loaded", values)
