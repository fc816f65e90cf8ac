"""`checkpoint`."""

from pathlib import Path

import click

from ..agents.checkpoints.digest import digest_transcript
from ..agents.checkpoints.filing import most_telling
from ..agents.models.choice import Request
from ..settings.messages import say
from .base import Where, command
from .helpers import model_options
from .output import finish


@command("checkpoint", "checkpoints.command")
@click.argument("transcript", type=Path)
@model_options
def checkpoint(where: Where, transcript: Path, model: str | None, driver: str | None, dry_run: bool) -> int:
    """Each batch is a run. The one with the most to say is printed, and it names the others."""
    with where.workspace() as workspace:
        runs = digest_transcript(workspace, transcript, Request(model, driver, dry_run))
        shown, vault = most_telling(runs), workspace.settings.vault
        others = [run for run in runs if run is not shown]
        notes = [say("checkpoints.other_run", run=run.id, status=say(f"cli.status_{run.status}")) for run in others]
        notes += [say("checkpoints.in_vault", folder=vault)] * bool(vault and shown.changes and not where.scope)
        return finish(shown, where.as_json, [*workspace.notes, *notes])
