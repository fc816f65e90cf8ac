"""A mistake on the command line as one line: what is wrong, what was probably meant, and where the help is."""

from collections.abc import Iterable
from difflib import get_close_matches

import click

from ..settings.messages import say
from .help import meaning_of, name_of

OTHER_WORDS = {
    "--version": ("version",),
    "config": ("settings", "set", "model"),
    "doctor": ("check", "lint", "health"),
    "dream": ("tidy", "clean", "consolidate"),
    "forget": ("rm", "remove", "delete"),
    "install": ("init", "setup", "start"),
    "list": ("ls", "memories"),
    "log": ("history", "runs"),
    "pause": ("stop", "off", "disable"),
    "remember": ("add", "save", "new"),
    "search": ("find", "grep", "recall"),
    "show": ("diff",),
    "ui": ("open", "edit", "web", "serve"),
    "undo": ("revert", "rollback"),
    "why": ("cat", "read", "blame"),
}
"""What other programs call our commands."""
AFTER_THE_COMMAND = ("--project", "--memory-dir", "--scope", "--agent", "--json")


def explain(error: click.UsageError) -> str:
    command = error.ctx.command_path if error.ctx else "dreamward"
    return say("cli.bad_usage", cause=" ".join(_cause(error).split()), command=command)


def did_you_mean(names: Iterable[str]) -> str:
    """A sentence to append, or nothing."""
    listed = say("cli.or").join(names)
    return " " + say("cli.did_you_mean", names=listed) if listed else ""


def _cause(error: click.UsageError) -> str:
    match error:
        case click.exceptions.NoSuchCommand(command_name=name):
            return say("cli.no_such_command", name=name) + did_you_mean(_near_commands(name, error.ctx))
        case click.NoSuchOption(option_name=name, ctx=click.Context(command=click.Group())) if (
            name in AFTER_THE_COMMAND
        ):
            return say("cli.option_too_early", name=name)
        case click.NoSuchOption(option_name=name):
            return say("cli.no_such_option", name=name) + did_you_mean((error.possibilities or [])[:1])
        case click.BadOptionUsage(option_name=name):
            return say("cli.wrong_values", name=name)
        case click.BadParameter(param=click.Parameter() as parameter):
            return _bad_parameter(parameter, is_missing=isinstance(error, click.MissingParameter))
    return error.format_message()


def _near_commands(name: str, ctx: click.Context | None) -> list[str]:
    if not (ctx and isinstance(ctx.command, click.Group)):
        return []
    meant = [] if ctx.parent else [ours for ours, words in OTHER_WORDS.items() if name in words]
    return meant or get_close_matches(name, ctx.command.commands, n=1)


def _bad_parameter(parameter: click.Parameter, is_missing: bool) -> str:
    name = name_of(parameter)
    if is_missing and isinstance(parameter, click.Argument):
        return say("cli.missing", name=name, meaning=meaning_of(parameter))
    if isinstance(parameter.type, click.Choice):
        expected = say("settings.one_of", choices=", ".join(parameter.type.choices))
        return say("cli.bad_choice", name=name, choices=expected)
    if isinstance(parameter.type, click.IntRange):
        least, most = parameter.type.min, parameter.type.max
        expected = say("settings.between" if most else "settings.int", least=least, most=most)
        return say("cli.bad_choice", name=name, choices=expected)
    return say("cli.wrong_values", name=name)
