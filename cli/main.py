"""The `dreamward` program: its commands, and the one place where an error becomes a line and an exit code."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from keyword import iskeyword

import click

from ..jobs.reports.news import as_known
from ..policies.secrets.filter import redact
from ..settings.environment import restart_in_utf8
from ..settings.errors import DreamwardError
from ..settings.layers import configured_language
from ..settings.messages import say, use_language
from .base import Group
from .output import print_error, print_json

COMMANDS = {
    "first": "install.install status.status ui.ui history.review history.undo",
    "memories": "search.search by_hand.remember by_hand.forget history.why context.context",
    "helpers": "helpers.dream helpers.extract background.backfill helpers.run background.pause background.resume",
    "history": "history.log history.show history.approve history.reject",
    "optional": "journal.journal journal.scratchpad checkpoint.checkpoint contexts.contexts",
    "moving": "imports.import imports.share by_hand.bring",
    "setup": "config.config policy.policy status.doctor context.trust completion.completion install.uninstall",
    "programs": "mcp.mcp background.wait background.worker",
}
"""By section of the help, each after its module."""


def program(first: str = "") -> Group:
    """Only the command that is named is imported, if one is."""
    settings: dict[str, object] = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    settings |= {"color": False} if os.environ.get("NO_COLOR") else {}
    group = Group("dreamward", help="dreamward", context_settings=settings)
    listed = [(section, *entry.split(".")) for section, entries in COMMANDS.items() for entry in entries.split()]
    group.sections = {name: f"cli.section_{section}" for section, _, name in listed}
    for _, module, name in [entry for entry in listed if entry[2] == first] or listed:
        group.add_command(getattr(import_module(f".{module}", __package__), name + "_" * iskeyword(name)))
    return click.version_option(package_name="dreamward", message="%(prog)s %(version)s")(group)


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        restart_in_utf8()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    use_language(configured_language())
    try:
        is_bare = not arguments and "_DREAMWARD_COMPLETE" not in os.environ
        arguments = ["status", "--next"] if is_bare else arguments
        group = program("".join(arguments[:1]))
        return int(group.main(arguments, "dreamward", standalone_mode=False, windows_expand_args=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.ctx.get_help(), err=True)
        return 2
    except click.UsageError as error:
        message, code = _usage(error), 2
    except DreamwardError as error:
        message, code = str(error), error.exit_code
    except click.Abort:
        message, code = say("cli.interrupted"), 130
    except Exception as error:
        if os.environ.get("DREAMWARD_DEBUG"):
            raise
        message, code = str(as_known(error)), 1
    if "--json" in arguments[: arguments.index("--") if "--" in arguments else None]:
        print_json({"error": redact(message)})
    print_error(message)
    return code


def _usage(error: click.UsageError) -> str:
    command = error.ctx.command_path if error.ctx else "dreamward"
    if isinstance(error, click.NoSuchOption):
        cause = say("cli.no_such_option", name=error.option_name)
    elif isinstance(error, click.exceptions.NoSuchCommand):
        cause = say("cli.no_such_command", name=error.command_name)
    elif isinstance(error, click.MissingParameter) and error.param:
        cause = say("cli.missing", name=error.param.human_readable_name)
    elif isinstance(error, click.BadParameter) and error.param and isinstance(error.param.type, click.Choice):
        choices = say("settings.one_of", choices=", ".join(error.param.type.choices))
        cause = say("cli.bad_choice", name=error.param.opts[0], choices=choices)
    else:
        cause = error.format_message()
    return say("cli.bad_usage", cause=" ".join(cause.split()), command=command)
