"""Which memory folder a project has, and why."""

import hashlib
import os
import re
import struct
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...policies.checkout.repository import git_folders
from ...settings import places
from ...settings.foreign import read_json
from ...settings.messages import say
from ...settings.schema import Settings
from .registry import Projects

Origin = Literal["given", "fixed", "shared", "own", "personal", "agent", "vault", "conversation"]


@dataclass(frozen=True)
class Location:
    directory: Path
    why: str
    notes: list[str] = field(default_factory=list)
    left_behind: list[Path] = field(default_factory=list)
    """Folders that held this project's memories before it moved or was renamed."""
    origin: Origin = "given"


def checkout_of(start: Path, markers: tuple[str, ...]) -> Path:
    """The nearest folder with a root marker. An empty or broken `.git` is none."""
    for folder in (start, *start.parents):
        if any(git_folders(folder) if name == ".git" else name and os.path.lexists(folder / name) for name in markers):
            return folder
    return start


def main_root(checkout: Path) -> Path:
    """All worktrees of a repository share the memory of its main checkout."""
    folders = git_folders(checkout)
    if len(folders) < 2:
        return checkout
    return folders[1].parent if folders[1].name == ".git" else folders[1]


def slug(root: str) -> str:
    """Claude Code's name for a project. It counts UTF-16 units, as JavaScript does."""
    root = unicodedata.normalize("NFC", root) if sys.platform == "darwin" else root
    data = root.encode("utf-16-le", "surrogatepass")
    units = [unit for (unit,) in struct.iter_unpack("<H", data)]
    name = re.sub(r"[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= 200:
        return name
    value = 0
    for unit in units:
        value = (value * 31 + unit + 2**31) % 2**32 - 2**31
    value, digits = abs(value), ""
    while value:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:200]}-{digits or 0}"


def locate(root: Path, settings: Settings) -> Location:
    name, notes = slug(str(root)), []
    with Projects() as projects:
        shared = shared_because(root, settings)
        origin: Origin = "shared" if shared else "own"
        if settings.directory:
            directory, why, origin = Path(settings.directory).expanduser(), say("location.fixed"), "fixed"
        elif shared and (moved := _moved(read_json(places.claude_home() / "settings.json"))):
            # Only the user's own Claude Code settings are asked. A repository's could point anywhere.
            directory, why = moved, say("location.auto_memory_directory", shared=shared)
        elif (owner := projects.claim(name, root)) != root:
            digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
            directory, origin = own_folder(f"{name}-{digest}"), "own"
            why = say("location.collision", other=owner)
            notes.append(why)
        elif shared:
            directory, why = _under_slug(name), shared
        else:
            directory, why = own_folder(name), say("location.own")
        left_behind = projects.visit(root, directory)
    notes += [say("location.left_behind", folder=folder) for folder in left_behind]
    return Location(directory, why, notes, left_behind, origin)


def shared_because(root: Path, settings: Settings) -> str:
    """Why the project uses Claude Code's folder, or nothing."""
    if root in roots_of(settings.unshared_projects, settings):
        return ""
    if settings.share_with_claude_code:
        return say("location.shared_all")
    return say("location.shared_project") if root in roots_of(settings.shared_projects, settings) else ""


def roots_of(paths: Iterable[str], settings: Settings) -> list[Path]:
    return [main_root(checkout_of(places.real(path), settings.root_markers)) for path in paths if path]


def own_folder(name: str) -> Path:
    return places.home() / "projects" / name


def claude_codes_folder(start: Path, its_settings: Mapping[str, object]) -> Path:
    """Where Claude Code itself looks, whatever our settings say."""
    return _moved(its_settings) or _under_slug(slug(str(main_root(checkout_of(start, (".git",))))))


def _under_slug(name: str) -> Path:
    return places.claude_home() / "projects" / name / "memory"


def _moved(claude_codes_settings: Mapping[str, object]) -> Path | None:
    value = claude_codes_settings.get("autoMemoryDirectory")
    path = os.path.expanduser(value) if isinstance(value, str) and "\0" not in value else ""
    return Path(path) if os.path.isabs(path) else None
