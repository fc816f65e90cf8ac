"""`search`."""

import click

from .base import Where, command


@command("search")
@click.argument("query", nargs=-1, required=True)
def search(where: Where, query: tuple[str, ...]) -> None:
    raise NotImplementedError
