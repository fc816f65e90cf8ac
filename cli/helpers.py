"""The commands that run a helper."""

from pathlib import Path

import click

from ..agents.custom import run_helper
from ..agents.dream import dream as run_dream
from ..agents.extraction.extract import extract as run_extract
from ..agents.models.choice import Request
from .base import Function, Where, command
from .output import finish


def model_options(function: Function) -> Function:
    function = click.option("--dry-run", is_flag=True)(function)
    function = click.option("--driver", type=click.Choice(["tools", "proposals"]))(function)
    return click.option("--model", metavar="M")(function)


@command("extract")
@click.argument("transcript", type=Path)
@click.option("--no-gate", is_flag=True)
@model_options
def extract(where: Where, transcript: Path, no_gate: bool, model: str | None, driver: str | None, dry_run: bool) -> int:
    with where.workspace() as workspace:
        result = run_extract(workspace, transcript, Request(model, driver, dry_run), gate=not no_gate)
        return finish(result, where.as_json, workspace.notes)


@command("dream")
@click.option("--all", "everything", is_flag=True)
@model_options
def dream(where: Where, everything: bool, model: str | None, driver: str | None, dry_run: bool) -> int:
    with where.workspace() as workspace:
        return finish(run_dream(workspace, Request(model, driver, dry_run), everything), where.as_json, workspace.notes)


@command("run")
@click.argument("helper", type=Path, metavar="HELPER.md")
@click.argument("transcript", type=Path, required=False)
@model_options
def run(
    where: Where, helper: Path, transcript: Path | None, model: str | None, driver: str | None, dry_run: bool
) -> int:
    with where.workspace() as workspace:
        result = run_helper(workspace, helper, transcript, Request(model, driver, dry_run))
        return finish(result, where.as_json, workspace.notes)
