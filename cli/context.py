"""`context`: exactly what a conversation is given."""

import os
from pathlib import Path

import click

from ..hosts.hook import HOSTS
from ..hosts.session import opening
from ..settings import places
from ..settings.edit import add_to_option
from ..settings.errors import InputError
from ..settings.messages import say
from .base import Where, command
from .output import line, print_json


@command("context")
@click.option("--host", type=click.Choice(HOSTS))
def context(where: Where, host: str | None) -> None:
    with where.workspace() as workspace:
        text = opening(workspace, host or "", once=False).context
    if where.as_json:
        print_json({"context": text})
    elif text:
        click.echo(text)


@command("trust")
@click.argument("path", type=Path)
def trust(where: Where, path: Path) -> None:
    if not os.path.exists(real := places.real(path)):
        raise InputError("recall.no_such_path", path=path)
    add_to_option("instructions.trusted", str(real))
    if where.as_json:
        print_json({"trusted": str(real)})
    else:
        line(say("recall.trusted", path=real))
