"""The commands about the work in the background."""

import time
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..agents.pauses import Pauses
from ..jobs.fleet.layout import Shard, require_extra
from ..jobs.launch import start_worker
from ..jobs.queue import Queue
from ..jobs.waiting import wait as wait_for_jobs
from ..jobs.worker import work_all
from ..policies.secrets.filter import redact
from ..settings.errors import InputError
from ..settings.layers import read_layer
from ..settings.messages import say
from .base import Where, command
from .completion import files, folders
from .output import line, print_error, print_json


@command("wait", has_scopes=False)
def wait(where: Where) -> int:
    with where.working("waiting"):
        problems = wait_for_jobs()
    return ending(where, problems)


@command("worker", examples=["worker --temporal localhost:7233 --root /srv/memories --shard 0/2"], has_scopes=False)
@click.option("--temporal", metavar="HOST:PORT")
@click.option("--shard", metavar="N/COUNT")
@click.option("--root", metavar="DIR", shell_complete=folders)
@click.option("--settings", type=Path, metavar="FILE", shell_complete=files)
@click.option("--jobs", type=click.IntRange(1, 1000), metavar="N")
@click.option("--take-over", is_flag=True)
def worker(where: Where, temporal: str | None, **of_a_fleet: Any) -> None:
    given = {name: value for name, value in of_a_fleet.items() if value not in (None, False)}
    if temporal is not None:
        _serve_shard(where, temporal, **given)
        return
    if given:
        raise InputError("fleet.needs_temporal", option="--" + next(iter(given)).replace("_", "-"))
    with Queue() as queue:
        work_all(queue, time.time())
        left = len(queue.open())
    if where.as_json:
        print_json({"left": left})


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
        if where.as_json:
            print_json(facts)
        else:
            line(say("fleet.serving", **facts))

    serve(address, Shard.parse(shard), homes, jobs, take_over, ready)


@command("pause", has_scopes=False)
def pause(where: Where) -> None:
    with Pauses() as pauses:
        pauses.pause(where.project().root)
    _paused(where, True)


@command("resume", has_scopes=False)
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


def ending(where: Where, problems: list[str], **facts: object) -> int:
    if where.as_json:
        print_json({"done": not problems, "problems": list(map(redact, problems))} | facts)
    for problem in problems:
        print_error(problem)
    return int(bool(problems))
