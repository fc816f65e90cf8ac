"""What all commands share: the options that say which memory is meant, and how to print."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import click

from ..agents.scopes import SCOPES, locate_scope
from ..agents.workspace import Project, Workspace, workspace_at
from ..memory.locations.project import Location
from ..settings.errors import InputError
from . import completion
from .help import Command, SharedOption
from .progress import working

Function = Callable[..., Any]

YES = click.option("-y", "--yes", is_flag=True)
DRY_RUN = click.option("--dry-run", is_flag=True)
COUNT = click.IntRange(1, 10**9)


@dataclass(frozen=True)
class Where:
    """The shared options."""

    folder: str
    memory_dir: str | None
    """The folder of the scope if one was chosen, else --memory-dir."""
    as_json: bool
    scope: Location | None = None
    """The personal memory, the vault or an agent's."""

    def within(self, scope: Location | None) -> "Where":
        return replace(self, memory_dir=str(scope.directory), scope=scope) if scope else self

    def project(self) -> Project:
        return Project.at(self.folder)

    def workspace(self) -> AbstractContextManager[Workspace]:
        project = self.project()
        return workspace_at(project, self.scope or project.locate(self.memory_dir))

    def working(self, step: str) -> AbstractContextManager[None]:
        return working(step, self.as_json)


def where_from(options: dict[str, Any]) -> Where:
    """Takes the shared options out of a command's parameters."""
    folder, memory_dir = options.pop("project", "."), options.pop("memory_dir", None)
    for option, value in (("--project", folder), ("--memory-dir", memory_dir)):
        if value is not None and not value.strip():
            raise InputError("location.empty_path", option=option)
    where = Where(folder, memory_dir, options.pop("as_json", False))
    scope, agent = options.pop("scope", None), options.pop("agent", None)
    if scope is None and agent is None:
        return where
    return where.within(locate_scope(where.project(), scope, agent))


def command(
    name: str, help: str = "", examples: Sequence[str] = (), has_scopes: bool = True
) -> Callable[[Function], Command]:
    """Make a command of a function that takes a `Where` first, and returns its exit code or nothing."""

    def decorate(function: Function) -> Command:
        @wraps(function)
        def call(**parameters: Any) -> Any:
            where = where_from(parameters)
            return function(where, **parameters)

        made = click.command(name, cls=Command, help=help or name)(call)
        made.examples = examples
        made.params.append(SharedOption(["--project"], default=".", metavar="DIR", shell_complete=completion.folders))
        made.params.append(SharedOption(["--memory-dir"], metavar="DIR", shell_complete=completion.folders))
        if has_scopes:
            made.params.append(SharedOption(["--scope"], type=click.Choice(SCOPES), metavar="SCOPE"))
            made.params.append(SharedOption(["--agent"], metavar="NAME"))
        made.params.append(SharedOption(["--json", "as_json"], is_flag=True))
        return made

    return decorate
