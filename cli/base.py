"""What all commands share: help from the catalogue, and the options that say which memory is meant."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import wraps
from itertools import groupby
from typing import Any

import click

from ..agents.scopes import SCOPES, holder_of, locate_scope, workspace_at
from ..agents.workspace import Project, Workspace
from ..memory.external import forgetting
from ..memory.locations.project import Location
from ..settings.errors import InputError
from ..settings.messages import say

Function = Callable[..., Any]


class Command(click.Command):
    """Its help is the catalogue's `commands.NAME`, and an option's is `flags.NAME`, unless `help` names another key."""

    def summary(self) -> str:
        return say(_key("commands", str(self.help)))

    def get_short_help_str(self, limit: int = 0) -> str:
        return self.summary().partition("\n")[0]

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        pieces = [
            say("cli.options_piece") if piece == "[OPTIONS]" else piece for piece in self.collect_usage_pieces(ctx)
        ]
        formatter.write_usage(ctx.command_path, " ".join(pieces), prefix=say("cli.usage") + " ")
        formatter.write_paragraph()
        formatter.write_text(self.summary())
        if isinstance(self, Group):
            commands = [(name, c) for name, c in self.commands.items() if isinstance(c, Command) and not c.hidden]
            for section, members in groupby(commands, lambda pair: self.sections.get(pair[0], "cli.commands")):
                with formatter.section(say(section)):
                    formatter.write_dl([(name.ljust(10), command.get_short_help_str()) for name, command in members])
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option) and not option.hidden]
        with formatter.section(say("cli.options")):
            formatter.write_dl([_described(option, ctx) for option in options])


class Group(Command, click.Group):
    sections: Mapping[str, str] = {}
    """For each command, the catalogue's key of its heading in the help."""


def _described(option: click.Option, ctx: click.Context) -> tuple[str, str]:
    is_key = option.help and option.help.replace(".", "_", 1).isidentifier()
    name = option.help if is_key else max(option.opts, key=len).lstrip("-").replace("-", "_")
    return (option.get_help_record(ctx) or ("",))[0], say(_key("flags", str(name)))


def _key(section: str, name: str) -> str:
    return name if "." in name else f"{section}.{name}"


@dataclass(frozen=True)
class Where:
    """The shared options."""

    folder: str
    memory_dir: str | None
    """The folder of the scope if one was chosen, else --memory-dir."""
    as_json: bool
    scope: Location | None = None
    """The personal memory or an agent's."""
    agent: str | None = None
    forgets: bool = False

    def within(self, scope: Location | None) -> "Where":
        return replace(self, memory_dir=str(scope.directory), scope=scope) if scope else self

    def project(self) -> Project:
        return Project.at(self.folder)

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        project = self.project()
        with (
            workspace_at(project, self.scope or project.locate(self.memory_dir)) as workspace,
            forgetting(workspace.memory) if self.forgets else nullcontext(),
        ):
            yield workspace


def command(name: str, key: str = "") -> Callable[[Function], click.Command]:
    """Make a command of a function that takes a `Where` first, and returns its exit code or nothing."""

    def decorate(function: Function) -> click.Command:
        @wraps(function)
        def call(
            project: str, memory_dir: str | None, as_json: bool, scope: str | None, agent: str | None, **arguments: Any
        ) -> Any:
            for option, value in (("--project", project), ("--memory-dir", memory_dir)):
                if value is not None and not value.strip():
                    raise InputError("location.empty_path", option=option)
            where = Where(project, memory_dir, as_json, agent=agent, forgets=name == "forget")
            if scope or agent is not None:
                return function(where.within(locate_scope(where.project(), scope, agent)), **arguments)
            try:
                return function(where, **arguments)
            except InputError as error:
                # A run's id says enough: the hint "dreamward undo ID" holds in every scope.
                run = arguments.get("run", "") if error.key == "memory.unknown_run" else ""
                if run and (holder := holder_of(where.project(), run)):
                    return function(where.within(holder), **arguments)
                raise

        made = click.command(name, cls=Command, help=key or name)(call)
        made.params += [
            click.Option(["--project"], default=".", metavar="DIR"),
            click.Option(["--memory-dir"], metavar="DIR"),
            click.Option(["--scope"], type=click.Choice(SCOPES), metavar="SCOPE"),
            click.Option(["--agent"], metavar="NAME"),
            click.Option(["--json", "as_json"], is_flag=True),
        ]
        return made

    return decorate
