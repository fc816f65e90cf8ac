"""The commands with which the person changes the memory directly."""

import sys
from pathlib import Path

import click

from ..agents.person import by_hand
from ..memory.format.topic import TYPES
from ..memory.store import Memory
from ..policies.writes import kind_of
from ..settings.errors import InputError
from ..settings.messages import say
from .asking import confirm
from .base import DRY_RUN, YES, Where, command
from .completion import folders
from .memories import memory_files, point_to_personal
from .output import line, print_json
from .runs import MOST_CHANGES, finish, print_changes

FEW = 3
"""`forget` changes so many memories without asking."""


@command(
    "remember", examples=['remember "We deploy on Tuesdays."', 'remember --scope personal --pin "Keep answers short."']
)
@click.argument("text", nargs=-1, required=True, help="remember")
@click.option("--type", "kind", type=click.Choice(TYPES))
@click.option("--pin", is_flag=True)
def remember(where: Where, text: tuple[str, ...], kind: str | None, pin: bool) -> int:
    with where.workspace() as workspace:
        return finish(by_hand.remember(workspace.memory, " ".join(text), kind, pin), where.as_json, workspace.notes)


@command("forget", examples=["forget old-ci.md", "forget Jenkins --dry-run", "forget staging.md --purge"])
@click.argument("target", nargs=-1, required=True, metavar="PATH|TEXT", shell_complete=memory_files)
@click.option("--purge", is_flag=True)
@YES
@DRY_RUN
def forget(where: Where, target: tuple[str, ...], purge: bool, yes: bool, dry_run: bool) -> int:
    text = " ".join(target)
    with where.workspace() as workspace:
        if sys.stdin.isatty() and not (yes or dry_run or where.as_json):
            _ask_before_forgetting(workspace.memory, text, purge)
        run = by_hand.forget(workspace.memory, text, purge, dry_run)
    code = finish(run, where.as_json, can_undo=not purge)
    if not where.as_json:
        point_to_personal(workspace, "forget", lambda personal: bool(by_hand.would_forget(personal, text).changes()))
    return code


def _ask_before_forgetting(memory: Memory, target: str, purge: bool) -> None:
    if purge:
        finish(by_hand.forget(memory, target, purging=True, dry_run=True), as_json=False)
        confirm(say("cli.confirm_purge"), as_json=False)
        return
    draft = by_hand.would_forget(memory, target)
    changes = [change for change in draft.changes() if kind_of(change.path) != "index"]
    if len(changes) > FEW:
        print_changes(changes[:MOST_CHANGES], draft.run)
        confirm(say("cli.confirm_many", count=len(changes)), as_json=False)


@command("bring", examples=["bring", "bring ~/backup/memory --dry-run"])
@click.argument("source", type=Path, required=False, metavar="[DIR]", shell_complete=folders)
@click.option("--dismiss", is_flag=True)
@DRY_RUN
def bring(where: Where, source: Path | None, dismiss: bool, dry_run: bool) -> int:
    if dismiss and (source or dry_run):
        raise InputError("cli.dismiss_alone")
    if dismiss:
        _dismiss(where)
        return 0
    with where.working("copying"), where.workspace() as workspace:
        run = by_hand.bring_along(workspace, source, dry_run)
    return finish(run, where.as_json)


def _dismiss(where: Where) -> None:
    with where.workspace() as workspace:
        by_hand.dismiss(workspace, workspace.location.left_behind)
    if where.as_json:
        print_json({"dismissed": list(map(str, workspace.location.left_behind))})
    else:
        line(say("location.dismissed"))
