"""The commands that explain past runs, and decide on them."""

from pathlib import Path

import click

from ..agents.imports import whole as import_whole
from ..jobs.reports.elsewhere import held_elsewhere
from ..memory import history
from ..memory.format.statements import shorten
from ..memory.run import Run
from ..policies.secrets.filter import redact
from ..settings.errors import DreamwardError
from ..settings.messages import say
from .base import Where, command
from .output import COLOURS, diff_of, finish, line, print_details, print_error, print_json, visible, when
from .tables import print_table


@command("log")
@click.option("--limit", type=click.IntRange(min=1, max=10**9), metavar="N")
def log(where: Where, limit: int | None) -> None:
    with where.workspace() as workspace:
        runs = workspace.memory.ledger.newest(limit or (-1 if where.as_json else 20))
    if where.as_json:
        print_json([run.to_json() for run in runs])
    elif not runs:
        line(say("cli.no_runs"))
    else:
        rows = [
            (run.id, when(run), run.helper, (_status(run), COLOURS.get(run.status, "")), _gist(run)) for run in runs
        ]
        print_table(say("cli.log_columns").split(","), rows)


@command("show")
@click.argument("run")
def show(where: Where, run: str) -> None:
    with where.workspace() as workspace:
        found = workspace.memory.ledger.get(run)
    if where.as_json:
        print_json(_in_full(found))
    else:
        print_details(found)


@command("why")
@click.argument("file")
def why(where: Where, file: str) -> None:
    with where.workspace() as workspace:
        quotes = history.why(workspace.memory, file)
        if where.as_json:
            print_json(quotes)
            return
        for quote in quotes:
            line(f"{when(workspace.memory.ledger.get(quote['run']))}  {quote['run']}  {say('cli.quote', **quote)}")
        if not quotes:
            line(say("cli.no_quotes", file=file))


@command("undo")
@click.argument("run")
def undo(where: Where, run: str) -> int:
    with where.workspace() as workspace:
        undone = import_whole.undo(workspace.memory, run)
        return finish(undone, where.as_json, can_undo=not any(Path(one.path).is_absolute() for one in undone.changes))


@command("approve")
@click.argument("run")
def approve(where: Where, run: str) -> int:
    with where.workspace() as workspace:
        result, conflict = history.approve(workspace.memory, run)
    if not conflict:
        return finish(result, where.as_json)
    if where.as_json:
        print_json(result.to_json() | {"reason": conflict})
    print_error(conflict)
    return 1


@command("reject")
@click.argument("run")
def reject(where: Where, run: str) -> int:
    with where.workspace() as workspace:
        return finish(history.reject(workspace.memory, run), where.as_json)


@command("review")
def review(where: Where) -> int:
    """Steps through the held runs, oldest first. At the end of the input, the rest stay held."""
    with where.workspace() as workspace:
        memory, code = workspace.memory, 0
        history.expire_suggestions(memory, workspace.settings.suggestion_days)
        held = memory.ledger.with_status("held")
        if where.as_json:
            print_json([_in_full(run) for run in held])
        elif not held:
            line(say("cli.nothing_held"))
        for number, run in enumerate([] if where.as_json else held, start=1):
            line(f"\n[{number}/{len(held)}]", bold=True)
            print_details(run)
            if (answer := _ask()) == "q":
                break
            try:
                if answer == "a" and (conflict := history.approve(memory, run.id)[1]):
                    print_error(conflict)
                    code = 1
                elif answer == "r":
                    history.reject(memory, run.id)
            except DreamwardError as error:  # it was decided elsewhere in the meantime
                print_error(str(error))
            line(f"{run.id}: {_status(memory.ledger.get(run.id))}")
        for note in [] if where.as_json else held_elsewhere(workspace):
            line(note, "yellow")
    return code


def _ask() -> str:
    answers = {
        "a": "a",
        "approve": "a",
        "y": "a",
        "r": "r",
        "reject": "r",
        "s": "s",
        "skip": "s",
        "": "s",
        "q": "q",
        "quit": "q",
    }
    while True:
        try:
            typed = click.prompt("\n" + say("cli.review_prompt"), default="", show_default=False)
        except click.Abort:
            return "q"
        if typed.strip().lower() in answers:
            return answers[typed.strip().lower()]


def _in_full(run: Run) -> dict[str, object]:
    return run.to_json() | {
        "diff": "".join(f"{text}\n" for change in run.changes for text in diff_of(change)),
        "quotes": [{"path": path, "quote": redact(quote)} for path, quote in run.quotes],
        "deleted_because": run.reasons,
        "dropped": run.dropped,
        "denials": run.denied,
    }


def _status(run: Run) -> str:
    return say("cli.status_undone" if run.undone_by else f"cli.status_{run.status}")


def _gist(run: Run) -> str:
    changes = ", ".join(f"{'+' if c.op == 'create' else '-' if c.op == 'delete' else '~'}{c.path}" for c in run.changes)
    denied = f" ({say('cli.denied_count', count=len(run.denied))})" * bool(run.denied)
    return shorten(visible(changes or run.reason), 90) + denied
