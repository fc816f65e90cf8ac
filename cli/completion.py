"""`completion`, and what the Tab key offers where the choices are not fixed."""

import re
from collections.abc import Callable, Mapping

import click
from click.shell_completion import CompletionItem, get_completion_class

from ..settings.errors import DreamwardError
from .help import Command

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_NEEDS_NO_QUOTES = re.compile(r"\w[\w./:-]*")


@click.command(cls=Command, help="completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), metavar="SHELL")
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    if script := get_completion_class(shell):
        click.echo(script(ctx.find_root().command, {}, "dreamward", "_DREAMWARD_COMPLETE").source())


completion.examples = ["completion fish > ~/.config/fish/completions/dreamward.fish"]


def files(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def folders(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="dir")]


def offering(find: Callable[[click.Context], Mapping[str, str]]) -> Completer:
    """`find` gives the words, each with a description. bash would insert a word unquoted, so an odd one is left out."""

    def complete(ctx: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            found = find(ctx)
        except (DreamwardError, OSError):  # the command itself will say so
            return []
        words = [word for word in found if word.startswith(typed) and _NEEDS_NO_QUOTES.fullmatch(word)]
        return [CompletionItem(word, help=found[word] or None) for word in words]

    return complete
