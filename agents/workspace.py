"""A project, with its settings and its memory: what every run starts from."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..memory.locations.project import Location, checkout_of, locate, main_root
from ..memory.okf.vault import is_vault
from ..memory.okf.vault_project import project_name
from ..memory.store import Memory
from ..policies.memory_folder import check_memory_folder
from ..policies.reads import Scope
from ..settings import places
from ..settings.errors import DreamwardError, InputError
from ..settings.layers import Loaded, load_settings
from ..settings.messages import say
from ..settings.schema import Settings


@dataclass(frozen=True)
class Project:
    start: Path
    """The folder that was named."""
    checkout: Path
    root: Path
    """The main checkout, whose memory all worktrees share."""
    loaded: Loaded

    @classmethod
    def at(cls, folder: str | Path) -> "Project":
        start = places.real(folder)
        if not start.is_dir():
            raise InputError("location.not_a_folder", path=folder)
        checkout = checkout_of(start, load_settings().settings.root_markers)
        return cls(start, checkout, main_root(checkout), load_settings(checkout))

    @property
    def settings(self) -> Settings:
        return self.loaded.settings

    def locate(self, memory_dir: str | Path | None = None) -> Location:
        if memory_dir is None:
            return locate(self.root, self.settings)
        return Location(Path(memory_dir).expanduser().absolute(), say("location.given"))

    def scope(self, memory: Path) -> Scope:
        check_memory_folder(scope := self._scope(memory), self.settings, self.loaded.fixed)
        return scope

    @property
    def name(self) -> str:
        """As a vault's tools know it."""
        scope = self._scope(places.home())
        folder = self.root if scope.project == self.checkout else self.start
        return project_name(scope, folder.name, self.settings.vault_project)

    def _scope(self, memory: Path) -> Scope:
        """A home folder that is itself a repository does not make all of it one project."""
        readable = self.start if places.real("~").is_relative_to(self.checkout) else self.checkout
        denied = self.loaded.fixed.get("policy.deny_read", ())
        return Scope(readable, places.real(memory), self.settings, self.start, denied)


@dataclass(frozen=True)
class Workspace:
    project: Project
    location: Location
    memory: Memory

    def __post_init__(self) -> None:
        if is_vault(self.memory.folder, self.settings.vault):
            self.memory.vault_project = self.project.name

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def notes(self) -> list[str]:
        return [*self.project.loaded.notes, *self.location.notes]


@contextmanager
def open_workspace(folder: str | Path = ".", memory_dir: str | Path | None = None) -> Iterator[Workspace]:
    project = Project.at(folder)
    with workspace_at(project, project.locate(memory_dir)) as workspace:
        yield workspace


@contextmanager
def workspace_at(project: Project, location: Location) -> Iterator[Workspace]:
    with Memory(location.directory, project.settings.hold_all) as memory, kept_up(memory, project.settings):
        yield Workspace(project, location, memory)


@contextmanager
def kept_up(memory: Memory, settings: Settings) -> Iterator[None]:
    """Old history is cleared after the day's first work that made a run. What only reads never waits for that."""
    started, mark = time.time(), memory.state / "expired"
    yield
    with suppress(OSError, DreamwardError):
        is_done_today = mark.exists() and abs(started - mark.stat().st_mtime) < 24 * 3600
        if is_done_today or not memory.ledger.moments("all", 1, started):
            return
        from .upkeep import clear_old

        mark.touch(0o600)
        clear_old(memory, settings.history_days)
