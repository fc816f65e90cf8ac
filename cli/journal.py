"""`journal` and `scratchpad`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ..agents.journal.forgetting import removed_by
from ..agents.journal.inventory import described, inventory
from ..agents.journal.keeper import Keeper
from ..memory.journal.entries import entries_of
from ..memory.journal.log import day_named, days_in, log_of, log_path
from ..memory.journal.long_term import long_term_of
from ..memory.journal.scratchpad import items_of, scratchpad_of
from ..memory.run import Run
from ..policies.secrets.filter import redact
from ..settings.errors import InputError
from ..settings.messages import say
from .base import Where, command
from .help import Group
from .output import line, print_json
from .runs import finish

ENTRY = click.argument("text", nargs=-1, required=True, help="entry")
ITEM = click.argument("text", nargs=-1, required=True, help="item")
MATCH = click.argument("text", nargs=-1, required=True, help="match")
LONG_TERM = click.option("--long-term", is_flag=True)


@command("add", "journal_add", examples=['journal add "Moved the tests to pytest."'])
@ENTRY
@LONG_TERM
@click.option("--overwrite", is_flag=True)
def add(where: Where, text: tuple[str, ...], long_term: bool, overwrite: bool) -> int:
    with _keeper(where) as keeper:
        if overwrite and not long_term:
            raise InputError("journal.append_only")
        if overwrite:
            return _recoverable(where, keeper.overwrite(_words(text)))
        return finish((keeper.remember if long_term else keeper.log)(_words(text)), where.as_json)


@command("show", "journal_show")
@click.argument("date", required=False, metavar="[YYYY-MM-DD]")
@LONG_TERM
def show(where: Where, date: str | None, long_term: bool) -> None:
    with _keeper(where) as keeper:
        _one_target(date, long_term)
        folder, day = keeper.workspace.memory.snapshot(), day_named(date)
        texts = long_term_of(folder) if long_term else {log_path(day): log_of(folder, day)}
    if where.as_json:
        entries = ((redact(path), entry) for path, text in texts.items() for entry in entries_of(redact(text)))
        print_json([{"path": path, "time": entry.time or None, "text": entry.text} for path, entry in entries])
    else:
        line(
            "\n\n".join(texts.values()).strip("\n") or say("journal.empty" if long_term else "journal.no_log", day=day)
        )


@command("list", "journal_list")
def list_days(where: Where) -> None:
    with _keeper(where) as keeper:
        days = list(map(str, days_in(keeper.workspace.memory.snapshot())))
    if where.as_json:
        print_json(days)
    else:
        line("\n".join(days) or say("journal.no_logs"))


@command("forget", "journal_forget")
@MATCH
@click.option("--date", metavar="YYYY-MM-DD")
@LONG_TERM
def forget(where: Where, text: tuple[str, ...], date: str | None, long_term: bool) -> int:
    with _keeper(where) as keeper:
        _one_target(date, long_term)
        return _recoverable(where, keeper.forget(" ".join(text), None if long_term else day_named(date)))


@command("restore", "journal_restore")
@click.argument("recovery_id")
def restore(where: Where, recovery_id: str) -> int:
    with _keeper(where) as keeper:
        return finish(keeper.restore(recovery_id), where.as_json)


@command("status", "journal_status")
def status(where: Where) -> None:
    with _keeper(where) as keeper:
        facts = inventory(keeper.workspace)
    if where.as_json:
        print_json(facts)
    else:
        line(f"{facts['memory_dir']}\n{described(facts)}")


@command("list", "scratchpad_list")
def list_items(where: Where) -> None:
    with _keeper(where) as keeper:
        items = items_of(redact(scratchpad_of(keeper.workspace.memory.snapshot())))
    if where.as_json:
        print_json([{"text": item.text, "done": item.is_done, "time": item.time or None} for item in items])
    else:
        line("\n".join(map(str, items)) or say("journal.empty"))


@command("add", "scratchpad_add")
@ITEM
def add_item(where: Where, text: tuple[str, ...]) -> int:
    return _scratch(where, "add", text)


@command("done", "scratchpad_done")
@MATCH
def tick(where: Where, text: tuple[str, ...]) -> int:
    return _scratch(where, "done", text)


@command("undo", "scratchpad_undo")
@MATCH
def untick(where: Where, text: tuple[str, ...]) -> int:
    return _scratch(where, "undo", text)


@command("clear", "scratchpad_clear")
def clear(where: Where) -> int:
    return _scratch(where, "clear", ())


def _scratch(where: Where, action: str, text: tuple[str, ...]) -> int:
    with _keeper(where) as keeper:
        return finish(keeper.scratch(action, " ".join(text)), where.as_json)


@contextmanager
def _keeper(where: Where) -> Iterator[Keeper]:
    with where.workspace() as workspace:
        if not workspace.settings.journal:
            raise InputError("journal.off")
        yield Keeper(workspace)


def _words(text: tuple[str, ...]) -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig") if text == ("-",) else " ".join(text)
    except UnicodeError:
        raise InputError("journal.not_utf8") from None


def _one_target(date: str | None, long_term: bool) -> None:
    if long_term and date is not None:
        raise InputError("journal.one_target")


def _recoverable(where: Where, run: Run) -> int:
    count = sum(map(len, removed_by(run).values()))
    if where.as_json and run.status != "failed":
        print_json(run.to_json() | {"removed": count, "recovery_id": run.id if count else None})
        return 0
    code = finish(run, where.as_json, can_undo=not count)
    if count:
        line(say("journal.recovery", count=count, id=run.id, how=f"dreamward journal restore {run.id}"))
    return code


journal = Group("journal", help="journal", commands=[add, show, list_days, forget, restore, status])
scratchpad = Group(
    "scratchpad",
    help="scratchpad",
    commands=[add_item, tick, untick, clear, list_items],
)
