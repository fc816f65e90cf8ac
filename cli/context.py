"""`context`: exactly what a conversation is given."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ..agents.switches import paused
from ..hosts.events.outlook import outlook_of
from ..hosts.events.prompt import KEPT_FOR_RECALL, recall
from ..hosts.events.session import Session
from ..policies.secrets.filter import redact
from ..settings import places
from ..settings.edit import add_to_option
from ..settings.environment import is_disabled
from ..settings.errors import DreamwardError, InputError
from ..settings.hosts import HOSTS, NO_HOST
from ..settings.messages import say
from .base import Where, command
from .completion import files
from .output import line, print_error, print_json


@command("context", examples=["context --touch src/api.py", 'context --prompt "How do we deploy?"'])
@click.option("--host", type=click.Choice(HOSTS))
@click.option("--touch", metavar="FILE", multiple=True, shell_complete=files)
@click.option("--prompt", metavar="TEXT")
def context(where: Where, host: str | None, touch: tuple[str, ...], prompt: str | None) -> None:
    try:
        text, notes = _given(where, host, touch, prompt)
    except DreamwardError as error:
        if error.key not in ("memory.unwritable_state", "faults.state_unwritable"):
            raise
        with _scratch_state():
            text, notes = _given(where, host, touch, prompt)
    if where.as_json:
        print_json({"context": text, "notes": list(map(redact, notes))})
        return
    if text:
        click.echo(text)
    for note in notes:
        print_error(note)


def _given(where: Where, host: str | None, touch: tuple[str, ...], prompt: str | None) -> tuple[str, list[str]]:
    with where.workspace() as workspace:
        session = Session(workspace, HOSTS[host] if host else NO_HOST)
        room = session.host.most_bytes
        texts = [session.open(once=False)[0]]
        if not session.conversation.version:
            texts.append(session.catch_up(room - KEPT_FOR_RECALL))  # the rest comes with the first prompt
        if touch or prompt is not None:
            files = [str(places.real(workspace.project.start / os.path.expanduser(file))) for file in touch]
            texts = [session.touch(files, room)]
        if prompt and (outlook := outlook_of(workspace))["recall"] and not paused(workspace.project.root):
            texts.append(recall(outlook, str(workspace.project.start), prompt, set(), room))
    return "" if is_disabled() else "\n\n".join(filter(None, texts)), session.notes


@contextmanager
def _scratch_state() -> Iterator[None]:
    """For a home that is read-only, as in a host's sandbox. Pauses and known projects still count."""
    with TemporaryDirectory() as scratch, places.standing_in(Path(scratch)):
        state = places.private_folder("state")
        for file in (places.home() / "state").glob("*.db"):
            shutil.copyfile(file, state / file.name)
        yield


@command("trust", examples=["trust ~/dotfiles/agents"], has_scopes=False)
@click.argument("path", type=Path, shell_complete=files)
def trust(where: Where, path: Path) -> None:
    if not os.path.exists(real := places.real(path)):
        raise InputError("recall.no_such_path", path=path)
    add_to_option("instructions.trusted", str(real))
    if where.as_json:
        print_json({"trusted": str(real)})
    else:
        line(say("recall.trusted", path=real))
