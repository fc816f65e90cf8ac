"""`ui`: the memory page."""

import threading
import webbrowser
from contextlib import suppress

import click

from ..settings.messages import say
from .base import Where, command
from .output import print_json


@command("ui")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N")
@click.option("--no-browser", is_flag=True)
def ui(where: Where, port: int, no_browser: bool) -> None:
    from ..web.server import Server

    with where.workspace() as workspace:
        named = workspace.location if where.memory_dir is not None else None
        server = Server(workspace.project.start, named, port)
    if where.as_json:
        print_json({"url": server.link})
    else:
        click.echo(server.link)
        click.echo(say("page.serving"), err=True)
    if not no_browser:  # a browser in the terminal does not return
        threading.Thread(target=webbrowser.open, args=(server.link_for_once(),), daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
