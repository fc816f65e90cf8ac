"""`mcp`."""

import click

from .base import Where, command


@command("mcp")
@click.option("--create-only", is_flag=True)
def mcp(where: Where, create_only: bool) -> None:
    from ..hosts.mcp import serve

    serve(str(where.project().start), where.memory_dir, create_only)
