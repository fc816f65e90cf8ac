"""The commands with which the person changes the memory directly."""

import sys
from pathlib import Path

import click

from ..agents.person import by_hand
from ..memory.format.topic import TYPES
from ..settings.errors import InputError
from ..settings.messages import say
from .base import Where, command
from .output import finish, line, print_json


@command("remember")
@click.argument("text", nargs=-1, required=True)
@click.option("--type", "kind", type=click.Choice(TYPES))
@click.option("--pin", is_flag=True)
def remember(where: Where, text: tuple[str, ...], kind: str | None, pin: bool) -> int:
    with where.workspace() as workspace:
        return finish(by_hand.remember(workspace.memory, " ".join(text), kind, pin), where.as_json, workspace.notes)


@command("forget")
@click.argument("target", nargs=-1, required=True, metavar="PATH|TEXT")
@click.option("--purge", is_flag=True)
@click.option("--yes", is_flag=True)
@click.option("--dry-run", is_flag=True)
def forget(where: Where, target: tuple[str, ...], purge: bool, yes: bool, dry_run: bool) -> int:
    with where.workspace() as workspace:
        if purge and not (yes or dry_run or where.as_json) and sys.stdin.isatty():
            finish(by_hand.forget(workspace.memory, " ".join(target), purge, dry_run=True), as_json=False)
            click.confirm(say("cli.confirm_purge"), abort=True)
        run = by_hand.forget(workspace.memory, " ".join(target), purge, dry_run)
        return finish(run, where.as_json, can_undo=not purge)


@command("bring")
@click.argument("source", type=Path, required=False, metavar="[DIR]")
@click.option("--dismiss", is_flag=True)
@click.option("--dry-run", is_flag=True)
def bring(where: Where, source: Path | None, dismiss: bool, dry_run: bool) -> int:
    with where.workspace() as workspace:
        if not dismiss:
            return finish(by_hand.bring_along(workspace, source, dry_run), where.as_json)
        if source or dry_run:
            raise InputError("cli.dismiss_alone")
        by_hand.dismiss(workspace, workspace.location.left_behind)
        if where.as_json:
            print_json({"dismissed": list(map(str, workspace.location.left_behind))})
        else:
            line(say("location.dismissed"))
        return 0
