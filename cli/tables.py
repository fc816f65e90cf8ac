"""Tables for the terminal. A cell is text, and never markup."""

import shutil
import sys
from collections.abc import Iterable, Sequence

from .output import visible

Cell = str | tuple[str, str]
"""Text, or text and its colour."""


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    # rich takes a while to import, which the commands that print no table should not pay.
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headers = [Column(name, no_wrap=name != columns[-1], overflow="fold") for name in columns]
    table = Table(*headers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(
            *(Text(visible(cell)) if isinstance(cell, str) else Text(visible(cell[0]), cell[1]) for cell in row)
        )
    console = Console(width=shutil.get_terminal_size().columns if sys.stdout.isatty() else 1000, highlight=False)
    with console.capture() as captured:
        console.print(table)
    sys.stdout.write("".join(f"{text.rstrip()}\n" for text in captured.get().splitlines()))
