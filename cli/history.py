"""The commands that explain past runs, and take one back."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from ..agents.imports import whole
from ..agents.scopes import holder_of
from ..memory.format.statements import shorten
from ..memory.run import Run
from ..memory.store import Memory
from ..policies.writes import kind_of
from ..settings.errors import InputError
from ..settings.messages import say
from .base import COUNT, Where, command, where_from
from .completion import Completer, offering
from .output import line, print_json, visible, when
from .runs import COLOURS, SIGNS, finish, in_full, print_details, status_of
from .tables import print_table

LISTED = 20


def run_ids(selection: str) -> Completer:
    """The newest runs of one of the ledger's selections."""

    def find(ctx: click.Context) -> dict[str, str]:
        with where_from(dict(ctx.params)).workspace() as workspace:
            ledger = workspace.memory.ledger
            runs = [ledger.record(name) for _, name in ledger.moments(selection, LISTED)]
        return {"last": ""} | {run.id: visible(f"{when(run)} {run.helper} {status_of(run)}") for run in runs}

    return offering(find)


@contextmanager
def memory_with(where: Where, run: str) -> Iterator[Memory]:
    """A whole id says enough, so that the hint `dreamward undo ID` holds in every scope."""
    if run.lower().endswith(".md"):
        raise InputError("cli.file_for_run", file=run)
    with where.workspace() as workspace:
        if where.scope or whole.has_run(workspace.memory, run):
            yield workspace.memory
            return
    with where.within(holder_of(workspace.project, run)).workspace() as workspace:
        yield workspace.memory


@command("log")
@click.option("-n", "--limit", type=COUNT, metavar="N", help="log_limit")
def log(where: Where, limit: int | None) -> None:
    with where.workspace() as workspace:
        runs = workspace.memory.ledger.newest(limit or (-1 if where.as_json else LISTED))
    if where.as_json:
        print_json([run.to_json() for run in runs])
    elif not runs:
        line(say("cli.no_runs"))
    else:
        rows = [(r.id, when(r), r.helper, (status_of(r), COLOURS.get(r.status, "")), _gist(r)) for r in runs]
        print_table(say("cli.log_columns").split(","), rows, cuts_last=True)


@command("show", examples=["show", "show 3f6f"])
@click.argument("run", default="last", shell_complete=run_ids("all"))
def show(where: Where, run: str) -> None:
    with memory_with(where, run) as memory:
        found = whole.get(memory, run)
    if where.as_json:
        print_json(in_full(found))
    else:
        print_details(found)


@command("undo", examples=["undo last", "undo 3f6fadf4"])
@click.argument("run", shell_complete=run_ids("committed"))
def undo(where: Where, run: str) -> int:
    with memory_with(where, run) as memory:
        return finish(whole.undo(memory, run), where.as_json)


def _gist(run: Run) -> str:
    """An index changes with nearly every run, so it is named only where nothing else did."""
    changes = [change for change in run.changes if kind_of(change.path) != "index"] or run.changes
    gist = shorten(visible(", ".join(SIGNS[change.op] + change.path for change in changes) or run.reason), 90)
    return f"({say('cli.denied_count', count=len(run.denied))}) {gist}" if run.denied else gist
