"""Tables for the terminal. A cell is text, and never markup."""

import shutil
import sys
from collections.abc import Iterable, Sequence

import click

from .output import visible

Cell = str | tuple[str, str]
"""Text, or text and its colour."""


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Cell]], cuts_last: bool = False) -> None:
    """What a terminal has no room for in the last column is wrapped or, with `cuts_last`, cut off."""
    # rich takes a while to import, which the commands that print no table should not pay.
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 1000
    leading = [Column(name, no_wrap=True, overflow="fold", max_width=width // 2) for name in columns[:-1]]
    table = Table(*leading, Column(columns[-1], overflow="fold"), box=None, pad_edge=False)
    for row in rows:
        cells = [Text(visible(cell)) if isinstance(cell, str) else Text(visible(cell[0]), cell[1]) for cell in row]
        for cell in cells:
            cell.no_wrap = False  # a column keeps its width, up to its most, and a longer name is folded
        if cuts_last:
            cells[-1].no_wrap, cells[-1].overflow = True, "ellipsis"
        table.add_row(*cells)
    console = Console(width=width, highlight=False)
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(text.rstrip() for text in captured.get().splitlines()))
