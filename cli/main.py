"""The `dreamward` program: its commands, and the one place where an error becomes a line and an exit code.

What is slow to import is imported inside `main`, where Ctrl-C is caught.
"""

import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

import click

from ..settings.environment import restart_in_utf8
from ..settings.errors import DreamwardError, InputError
from ..settings.layers import configured_language
from ..settings.messages import say, use_language
from .help import Group
from .usage import explain

COMMANDS = (
    # name          module:object            section of the help
    ("install",     "install:install",       "first"),
    ("status",      "status:status",         "first"),
    ("ui",          "ui:ui",                 "first"),
    ("review",      "review:review",         "first"),
    ("undo",        "history:undo",          "first"),
    ("list",        "memories:list_",        "memories"),
    ("search",      "memories:search",       "memories"),
    ("why",         "memories:why",          "memories"),
    ("remember",    "by_hand:remember",      "memories"),
    ("forget",      "by_hand:forget",        "memories"),
    ("context",     "context:context",       "memories"),
    ("dream",       "helpers:dream",         "helpers"),
    ("extract",     "helpers:extract",       "helpers"),
    ("backfill",    "backfill:backfill",     "helpers"),
    ("run",         "helpers:run",           "helpers"),
    ("pause",       "background:pause",      "helpers"),
    ("resume",      "background:resume",     "helpers"),
    ("log",         "history:log",           "history"),
    ("show",        "history:show",          "history"),
    ("approve",     "review:approve",        "history"),
    ("reject",      "review:reject",         "history"),
    ("journal",     "journal:journal",       "optional"),
    ("scratchpad",  "journal:scratchpad",    "optional"),
    ("checkpoint",  "checkpoint:checkpoint", "optional"),
    ("contexts",    "contexts:contexts",     "optional"),
    ("import",      "imports:import_",       "moving"),
    ("share",       "imports:share",         "moving"),
    ("bring",       "by_hand:bring",         "moving"),
    ("config",      "config:config",         "setup"),
    ("policy",      "policy:policy",         "setup"),
    ("doctor",      "doctor:doctor",         "setup"),
    ("trust",       "context:trust",         "setup"),
    ("completion",  "completion:completion", "setup"),
    ("uninstall",   "install:uninstall",     "setup"),
    ("help",        "help:help_",            "setup"),
    ("mcp",         "mcp:mcp",               "programs"),
    ("wait",        "background:wait",       "programs"),
    ("worker",      "background:worker",     "programs"),
)  # fmt: skip


def program(first_word: str = "") -> Group:
    """If the first word names a command, only that one is imported."""
    settings = {
        "help_option_names": ["-h", "--help"],
        "max_content_width": 110,
        "color": False if os.environ.get("NO_COLOR") else None,
    }
    group = Group("dreamward", help="dreamward", context_settings=settings)
    group.sections = {name: f"cli.section_{section}" for name, _, section in COMMANDS}
    named = [row for row in COMMANDS if row[0] == first_word and first_word != "help"]
    for _, place, _ in named or COMMANDS:
        group.add_command(resolve_name(f"{__package__}.{place}"))
    version = click.version_option(
        None, "-V", "--version", package_name="dreamward", message="%(prog)s %(version)s", help="version"
    )
    return version(group)


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        restart_in_utf8()
        arguments = sys.argv[1:]
    _prepare_streams()
    try:
        use_language(configured_language())
        return _run(list(arguments))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.ctx.get_help(), err=True)
        return 2
    except click.UsageError as error:
        return _fail(arguments, explain(error), 2)
    except DreamwardError as error:
        return _fail(arguments, str(error), 2 if isinstance(error, InputError) else 1)
    except (click.Abort, KeyboardInterrupt):
        return _fail(arguments, say("cli.interrupted"), 130)
    except Exception as error:
        if os.environ.get("DREAMWARD_DEBUG"):
            raise
        from ..jobs.failures import as_known

        return _fail(arguments, str(as_known(error)), 1)


def _prepare_streams() -> None:
    """Python gives None for one that the caller has closed."""
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _run(arguments: list[str]) -> int:
    if not arguments and "_DREAMWARD_COMPLETE" not in os.environ:
        arguments = ["status"]
    group = program(arguments[0] if arguments else "")
    return int(group.main(arguments, "dreamward", standalone_mode=False, windows_expand_args=False) or 0)


def _fail(arguments: Sequence[str], message: str, code: int) -> int:
    from ..policies.secrets.filter import redact
    from .output import print_error, print_json

    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "--json" in options:
        print_json({"error": redact(message)})
    print_error(message)
    return code
