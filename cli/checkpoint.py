"""`checkpoint`."""

from pathlib import Path

import click

from ..agents.checkpoints.digest import digest_transcript
from ..agents.checkpoints.filing import most_telling
from ..agents.models.choice import Request
from ..settings.messages import say
from .base import Where, command
from .completion import files
from .helpers import model_options
from .runs import finish


@command("checkpoint", examples=["checkpoint conversation.jsonl --model ollama:qwen3"])
@click.argument("transcript", type=Path, shell_complete=files)
@model_options
def checkpoint(where: Where, transcript: Path, model: str | None, driver: str | None, dry_run: bool) -> int:
    """Each batch is a run. The one with the most to say is printed, and it names the others."""
    with where.working("reading"), where.workspace() as workspace:
        runs = digest_transcript(workspace, transcript, Request(model, driver, dry_run))
    shown, notes = most_telling(runs), workspace.notes
    for run in runs:
        if run is not shown:
            notes.append(say("checkpoints.other_run", run=run.id, status=say(f"cli.status_{run.status}")))
    if workspace.settings.vault and shown.changes and not where.scope:
        notes.append(say("checkpoints.in_vault", folder=workspace.settings.vault))
    return finish(shown, where.as_json, notes)
