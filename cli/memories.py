"""The commands that read memories."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from difflib import get_close_matches

import click

from ..agents.scopes import has_personal
from ..agents.workspace import Workspace
from ..memory import history
from ..memory.browse import Card, card_of, ranked
from ..memory.folder import read_folder
from ..memory.format.topic import TYPES
from ..memory.locations.scopes import personal_folder
from ..memory.search import find
from ..memory.store import Memory
from ..policies.secrets.filter import redact
from ..policies.writes import kind_of
from ..settings.errors import DreamwardError, InputError
from ..settings.messages import say
from .base import COUNT, Where, command, where_from
from .completion import offering
from .output import line, print_error, print_json, print_notes, when
from .tables import print_table
from .usage import did_you_mean


@offering
def memory_files(ctx: click.Context) -> dict[str, str]:
    where = where_from(dict(ctx.params))
    folder = read_folder(where.project().locate(where.memory_dir).directory)
    return {redact(path): "" for path in folder.files if kind_of(path) == "memory"}


@command("list", examples=["list --type feedback", "list --scope personal"])
@click.option("--type", "kind", type=click.Choice(TYPES), help="list_type")
@click.option("-n", "--limit", type=COUNT, metavar="N")
def list_(where: Where, kind: str | None, limit: int | None) -> None:
    with where.working("folder"), where.workspace() as workspace:
        folder = workspace.memory.snapshot()
        newest = sorted(ranked(workspace.memory, folder, "", kind or ""), key=lambda pair: (-pair[0], pair[1]))
        cards = [card_of(folder, path) for _, path in newest[:limit]]
    for problem in folder.problems.values():
        print_error(problem)
    if where.as_json:
        print_json([_as_json(card) for card in cards])
    elif cards:
        rows = [(card.path, say("cli.pinned") if card.pinned else card.type, card.description) for card in cards]
        print_table(say("cli.list_columns").split(","), rows, cuts_last=True)
    else:
        line(say("cli.none_of_type", type=kind) if kind else say("cli.no_memories"))
    if not where.as_json:
        point_to_personal(
            workspace, "list", lambda personal: bool(ranked(personal, personal.snapshot(), "", kind or ""))
        )


@command("search", examples=["search deploy schedule", 'search "how do we ship?" --mode deep'])
@click.argument("query", nargs=-1, required=True)
@click.option("--mode", type=click.Choice(find.MODES), default="keyword")
@click.option("-n", "--limit", type=click.IntRange(min=1), default=5, metavar="N", help="search_limit")
def search(where: Where, query: tuple[str, ...], mode: str, limit: int) -> None:
    with where.working("searching"), where.workspace() as workspace:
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
    point_to_personal(workspace, "search", lambda personal: bool(find.search(personal, " ".join(query)).hits))


@command("why", examples=["why use-pnpm.md"])
@click.argument("file", shell_complete=memory_files)
def why(where: Where, file: str) -> None:
    with where.workspace() as workspace:
        memory = workspace.memory
        path = _existing(memory, file)
        quotes = history.why(memory, path)
        if where.as_json:
            print_json(quotes)
            return
        if path in (folder := memory.snapshot()).files:
            line(path, bold=True)
            line(card_of(folder, path).body.strip().replace("\r\n", "\n") + "\n")
        for quote in quotes:
            line(f"{when(memory.ledger.record(quote['run']))}  {quote['run']}  {say('cli.quote', **quote)}", "cyan")
        if not quotes:
            line(say("cli.no_quotes", file=path))


def point_to_personal(workspace: Workspace, command: str, has_some: Callable[[Memory], bool]) -> None:
    """A conversation is given both memories, so the person may well not know which of them holds a thing."""
    if not has_personal(workspace) or not personal_folder().is_dir():
        return
    try:
        with Memory(personal_folder()) as personal:
            if has_some(personal):
                print_notes([say("cli.also_personal", command=command)])
    except DreamwardError as error:  # the command itself is done
        print_notes([str(error)])


def _existing(memory: Memory, file: str) -> str:
    """People misspell a name, or type what the memory says. The error names the files that they may mean."""
    for path in history.readings_of(memory, file):
        if (memory.folder / path).is_file():
            return path
    stems = {path.removesuffix(".md"): path for path in memory.snapshot().files}
    near = [stems[stem] for stem in get_close_matches(file.removesuffix(".md"), stems, n=1, cutoff=0.7)]
    near = near or [hit.path for hit in find.search(memory, file.removesuffix(".md"), limit=2).hits]
    raise InputError("cli.unknown_file", file=file, folder=memory.folder, near=did_you_mean(near))


def _as_json(card: Card) -> dict[str, object]:
    return {
        "path": redact(card.path),
        "name": redact(card.title),
        "description": card.description,
        "type": card.type or None,
        "pinned": card.pinned,
        "modified": datetime.fromtimestamp(card.modified, UTC).isoformat(timespec="seconds"),
    }
