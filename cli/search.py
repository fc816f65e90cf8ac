"""`search`."""

from dataclasses import asdict

import click

from ..memory.search import find
from ..settings.messages import say
from .base import Where, command
from .output import line, print_error, print_json


@command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("--mode", type=click.Choice(["keyword", "semantic", "deep"]), default="keyword")
@click.option("--limit", type=click.IntRange(min=1), default=5, metavar="N")
def search(where: Where, query: tuple[str, ...], mode: str, limit: int) -> None:
    with where.workspace() as workspace:
        found = find.search(workspace.memory, " ".join(query), mode, limit)
    for note in found.notes:
        print_error(note)
    if where.as_json:
        print_json([asdict(hit) for hit in found.hits])
        return
    for hit in found.hits:
        line(f"{hit.path}  {hit.score:.2f}", bold=True)
        for text in dict.fromkeys(filter(None, (hit.description, hit.snippet))):
            line(f"  {text}")
    if not found.hits:
        line(say("search.nothing" if mode != "keyword" or found.notes else "search.no_words"))
