"""The commands about the work in the background."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..agents.models.choice import Request, choose, paused, writing_off
from ..agents.pauses import Pauses
from ..jobs import backfill as past
from ..jobs.fleet.layout import Shard, require_extra
from ..jobs.launch import start_worker
from ..jobs.queue import Queue
from ..jobs.waiting import wait as wait_for_jobs
from ..jobs.worker import work_all
from ..memory.run import Run
from ..policies.secrets.filter import redact
from ..settings.errors import DreamwardError, InputError
from ..settings.layers import read_layer
from ..settings.messages import say
from .asking import confirm
from .base import Where, command
from .helpers import model_options
from .output import line, print_error, print_json, print_notes


@command("wait")
def wait(where: Where) -> int:
    return _ending(where, wait_for_jobs())


@command("worker", "fleet.command")
@click.option("--temporal", metavar="HOST:PORT", help="fleet.flag_temporal")
@click.option("--shard", metavar="N/COUNT", help="fleet.flag_shard")
@click.option("--root", metavar="DIR", help="fleet.flag_root")
@click.option("--settings", type=Path, metavar="FILE", help="fleet.flag_settings")
@click.option("--jobs", type=click.IntRange(1, 1000), metavar="N", help="fleet.flag_jobs")
@click.option("--take-over", is_flag=True, help="fleet.flag_take_over")
def worker(where: Where, temporal: str | None, **of_a_fleet: Any) -> None:
    given = {name: value for name, value in of_a_fleet.items() if value not in (None, False)}
    if temporal is not None:
        return _serve_shard(where, temporal, **given)
    for name in given:
        raise InputError("fleet.needs_temporal", option=f"--{name.replace('_', '-')}")
    with Queue() as queue:
        work_all(queue, time.time())
        left = len(queue.open())
    return print_json({"left": left}) if where.as_json else None


def _serve_shard(
    where: Where,
    address: str,
    shard: str = "0/1",
    root: str = "",
    settings: Path | None = None,
    jobs: int = 16,
    take_over: bool = False,
) -> None:
    require_extra()
    from ..jobs.fleet.worker import serve
    from ..jobs.users.homes import Homes

    if not root.strip() or where.memory_dir:
        raise InputError("fleet.needs_root")
    if settings and not settings.is_file():
        raise InputError("fleet.no_settings", file=settings)
    # The folder that the worker starts in is the operator's, and no project of the users' unless it is named.
    has_project = click.get_current_context().get_parameter_source("project") != ParameterSource.DEFAULT
    homes = Homes(root, read_layer(settings) if settings else None, where.folder if has_project else None)
    facts = {"shard": str(Shard.parse(shard)), "root": str(homes.root)}

    def ready() -> None:
        print_json(facts) if where.as_json else line(say("fleet.serving", **facts))

    serve(address, Shard.parse(shard), homes, jobs, take_over, ready)


@command("pause")
def pause(where: Where) -> None:
    with Pauses() as pauses:
        pauses.pause(where.project().root)
    _paused(where, True)


@command("resume")
def resume(where: Where) -> None:
    root = where.project().root
    with Pauses() as pauses, Queue() as queue:
        pauses.resume(root)
        if queue.open(str(root)):
            start_worker(str(root))
    _paused(where, False)


def _paused(where: Where, is_paused: bool) -> None:
    root = where.project().root
    if where.as_json:
        print_json({"project": str(root), "paused": is_paused})
    else:
        line(say("jobs.paused" if is_paused else "jobs.resumed", project=root))


@command("backfill")
@click.option("--yes", is_flag=True)
@model_options
def backfill(where: Where, yes: bool, model: str | None, driver: str | None, dry_run: bool) -> int:
    with where.workspace() as workspace:
        settings = workspace.settings
        choice = choose(Request(model, driver), settings, settings.extract_model)
        if reason := writing_off(settings, "extract.enabled") or paused(workspace.project.root):
            raise DreamwardError("hook.not_done", reason=reason)
        found = past.estimate(workspace, choice)
        size = {"conversations": len(found.logs), "turns": found.turns, "requests": found.requests}
        size["tokens"] = found.input_tokens + found.output_tokens
        if not where.as_json:
            price = say("jobs.no_price") if found.cost is None else f"${found.cost:.2f}"
            line(say("jobs.estimate" if found.logs else "jobs.nothing_past", **size, model=choice.model, price=price))
            is_over = found.requests > settings.daily_requests or size["tokens"] > settings.daily_tokens
            print_notes([*found.notes, *[say("jobs.over_the_cap")] * is_over])
        runs: list[Run] = []
        if found.logs and not dry_run:
            if found.requests and not yes:
                confirm(say("jobs.confirm_backfill"), where.as_json)
            runs = _with_progress(past.backfill(workspace, choice, found.logs), found.turns)
    if runs and not where.as_json:
        counts = {status: sum(run.status == status for run in runs) for status in ("committed", "held")}
        line(say("jobs.backfilled", runs=len(runs), **counts))
    facts = {"estimate": size | {"cost_usd": found.cost}, "runs": [run.to_json() for run in runs], "notes": found.notes}
    return _ending(where, list(dict.fromkeys(run.reason for run in runs if past.is_undone(run))), **facts)


def _with_progress(work: Iterator[tuple[Run, int]], total: int) -> list[Run]:
    from rich.console import Console
    from rich.progress import Progress

    runs, console = [], Console(stderr=True)
    with Progress(console=console, disable=not console.is_terminal) as progress:
        task = progress.add_task(say("jobs.progress"), total=total)
        for run, turns in work:
            runs.append(run)
            progress.advance(task, turns)
    return runs


def _ending(where: Where, problems: list[str], **facts: object) -> int:
    if where.as_json:
        print_json({"done": not problems, "problems": list(map(redact, problems))} | facts)
    for problem in problems:
        print_error(problem)
    return int(bool(problems))
