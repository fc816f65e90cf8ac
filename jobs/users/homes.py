"""An application's end users in one root folder. Each has a home, with their own memory, history, index and cap.

All of it blocks. A home holds no path of this machine, so it can be moved to another root.
"""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from filelock import FileLock

from ...agents.models.choice import Request, choose
from ...agents.switches import writing_off
from ...agents.workspace import Project, Workspace, kept_up
from ...memory.locations.project import Location
from ...memory.store import Memory
from ...settings import places
from ...settings.errors import InputError
from ...settings.layers import as_layer, load_settings
from ...settings.messages import say, speaking
from ...settings.schema import OPTIONS
from ...transcripts.turn import Turn
from . import operations
from .briefs import context
from .formats import check_folder
from .inbox import Inbox
from .rounds import Left, work
from .spans import trace_runs

if TYPE_CHECKING:
    from pydantic_ai.models import Model

KEY = "[0-9a-f]{32}"
Helpers: TypeAlias = "Model | str | None"
Lender: TypeAlias = Callable[[], Helpers]
"""Gives the application's model for one user, or raises. It is asked only if the settings name none."""


def key_of(user: str) -> str:
    """A safe name for any string. Two that differ in any way, even in case or normal form, are two users."""
    if not isinstance(user, str):
        raise InputError("library.bad_user", kind=type(user).__name__)
    return hashlib.sha256(user.encode("utf-8", "surrogatepass")).hexdigest()[:32]


class Homes:
    def __init__(
        self, root: str | Path, settings: Mapping[str, Any] | None = None, project: str | Path | None = None
    ) -> None:
        """`settings` has the keys of a settings file. Helpers read nothing but the memory, unless given a `project`."""
        self.root, self._given = places.real(root), as_layer(settings or {}, "settings=")
        self._project = None if project is None else places.real(project)
        if self._project and not self._project.is_dir():
            raise InputError("location.not_a_folder", path=project)
        if self._project and self._project.is_relative_to(self.root):
            raise InputError("library.project_in_root", project=self._project, root=self.root)
        loaded = load_settings(self._project, self._given)
        closed = {} if self._project else {"read_project": False, "shell": False}
        self.settings = replace(loaded.settings, personal=False, vault="", **closed)  # type: ignore[arg-type]
        self._loaded = replace(loaded, settings=self.settings)
        for name in filter(None, (self.settings.model, self.settings.extract_model, self.settings.dream_model)):
            choose(Request(name), self.settings)  # a misspelt one is told now, and not in each user's history
        with operations.known_errors():
            check_folder(self.root)

    def folder(self, key: str) -> Path:
        if not re.fullmatch(KEY, key):
            raise InputError("library.bad_key")
        return self.root / "users" / key[:2] / key

    def user_keys(self) -> Iterator[str]:
        return (home.name for home in self.root.glob("users/*/*") if re.fullmatch(KEY, home.name))

    def private(self, *parts: str) -> Path:
        """Make a folder in the root that only its owner can enter."""
        check_folder(self.root)
        with suppress(FileExistsError):  # a root that we make may lie in a checkout
            self.root.mkdir(mode=0o700, parents=True)
            (self.root / ".gitignore").touch(0o600)
            (self.root / ".gitignore").write_bytes(b"*\n")
        with places.apart(self.root, self.root):
            return places.private_folder(*parts)

    @contextmanager
    def inside(self, key: str) -> Iterator[Path]:
        """Yields the memory folder, and makes nothing."""
        with places.apart(self.folder(key), self.root), speaking(self.settings.language):
            check_folder(self.root)  # each time, as a later release may share it during an upgrade
            check_folder(places.home())
            yield places.home() / "memory"

    @contextmanager
    def open(self, key: str) -> Iterator[Workspace]:
        with self.inside(key) as folder:
            self.private("users", key[:2])
            top = self._project or folder
            with Memory(folder, self.settings.hold_all) as memory, kept_up(memory, self.settings):
                trace_runs(memory, key)
                yield Workspace(Project(top, top, top, self._loaded), Location(folder, say("location.given")), memory)

    def lock(self, key: str) -> FileLock:
        """Held by whoever has a helper at work for this user, and to erase them. A thread may take it again."""
        return FileLock(self.private("locks") / self.folder(key).name, mode=0o600, is_singleton=True)

    def accept(self, key: str, turns: Sequence[Turn], flush: bool = True, model: str = "") -> None:
        """Keep redacted turns for `work`. One that comes twice commits once. `flush` guards against a power failure.

        `model` stands for the one that served them. It is noted first, so that no turn is seen without it.
        """
        with self.inside(key) as folder:
            is_wanted = bool(turns) and not writing_off(self.settings, "extract.enabled")
            if is_wanted:
                self.private("users", key[:2])
            if model and (is_wanted or folder.parent.is_dir()):
                Inbox().note_model(model, flush)
            if is_wanted:
                Inbox().add(turns, flush)

    def served_by(self, key: str) -> str:
        with self.inside(key):
            return Inbox().model()

    def work(self, key: str, model: Lender = lambda: None, insist: bool = False) -> Left:
        """Do what is due, without sleeping. With `insist`, an earlier failure is tried again without its delay."""
        if not self.folder(key).is_dir():
            return Left()
        with self.lock(key):
            if not self.folder(key).is_dir():  # erased meanwhile
                return Left()
            with self.open(key) as workspace:
                request = partial(self._request, model)
                return work(workspace, partial(request, "extract"), partial(request, "dream"), insist)

    def call(self, key: str, operation: str, arguments: Mapping[str, Any], model: Lender = lambda: None) -> Any:
        """One of `operations`, from JSON to JSON. `context` is asked before every reply; `SLOW` ones call a model."""
        with operations.known_errors(), self.inside(key) as folder:
            if operation == "context":
                return context(folder, self.settings, **arguments)
            if operation in operations.FOR_A_STRANGER and not self.folder(key).is_dir():
                return operations.FOR_A_STRANGER[operation](**arguments)
            is_slow = operation in operations.SLOW
            request = self._request(model, "extract" if operation == "retry" else operation) if is_slow else Request()
            with self.lock(key) if is_slow else nullcontext(), self.open(key) as workspace:
                return operations.call(workspace, operation, arguments, request)

    def erase(self, key: str) -> None:
        """It waits for a helper that is at work. The home is gone at one stroke, even if this is cut short."""
        with operations.known_errors(), self.inside(key), self.lock(key) as lock:
            trash = self.private("erased")
            ours = trash / secrets.token_hex(8)
            with suppress(FileNotFoundError):
                self.folder(key).rename(ours)
            for folder in trash.iterdir():
                shutil.rmtree(folder, ignore_errors=True)
            with suppress(FileNotFoundError):
                shutil.rmtree(ours)  # tells why, if something of theirs is left
            with suppress(OSError):
                os.unlink(lock.lock_file)

    @property
    def names_a_model(self) -> bool:
        return "model" in self._loaded.origins

    def _request(self, model: Lender, helper: str) -> Request:
        has_own = f"{helper}.model" in OPTIONS and self.settings.get(f"{helper}.model")
        return operations.request_for(None if self.names_a_model or has_own else model())
