"""The commands that run a helper."""

from pathlib import Path

import click

from ..agents.custom import run_helper
from ..agents.dream import dream as run_dream
from ..agents.extraction.extract import extract as run_extract
from ..agents.models.choice import EMBEDDED, Request
from ..settings.hosts import HOSTS
from .base import DRY_RUN, Function, Where, command
from .completion import files, offering
from .runs import finish

KEYLESS_MODELS = dict.fromkeys([EMBEDDED, *(host.name for host in HOSTS.values() if host.login)], "")
model_names = offering(lambda _: KEYLESS_MODELS)


def model_options(function: Function) -> Function:
    function = DRY_RUN(function)
    function = click.option("--driver", type=click.Choice(["tools", "proposals"]))(function)
    return click.option("--model", metavar="MODEL", shell_complete=model_names)(function)


@command("extract", examples=["extract conversation.jsonl --dry-run"])
@click.argument("transcript", type=Path, shell_complete=files)
@click.option("--no-gate", is_flag=True)
@model_options
def extract(where: Where, transcript: Path, no_gate: bool, model: str | None, driver: str | None, dry_run: bool) -> int:
    with where.working("reading"), where.workspace() as workspace:
        result = run_extract(workspace, transcript, Request(model, driver, dry_run), gate=not no_gate)
    return finish(result, where.as_json, workspace.notes)


@command("dream", examples=["dream --dry-run", "dream --model anthropic:claude-haiku-4-5"])
@click.option("--all", "everything", is_flag=True)
@model_options
def dream(where: Where, everything: bool, model: str | None, driver: str | None, dry_run: bool) -> int:
    with where.working("dreaming"), where.workspace() as workspace:
        result = run_dream(workspace, Request(model, driver, dry_run), everything)
    return finish(result, where.as_json, workspace.notes)


@command("run", examples=["run glossary.md conversation.jsonl --model ollama:qwen3"])
@click.argument("helper", type=Path, metavar="HELPER.md", shell_complete=files)
@click.argument("transcript", type=Path, required=False, shell_complete=files)
@model_options
def run(
    where: Where, helper: Path, transcript: Path | None, model: str | None, driver: str | None, dry_run: bool
) -> int:
    with where.working("running"), where.workspace() as workspace:
        result = run_helper(workspace, helper, transcript, Request(model, driver, dry_run))
    return finish(result, where.as_json, workspace.notes)
