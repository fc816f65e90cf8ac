"""Where another program keeps its memories, for an import."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ...settings import places
from ...settings.errors import InputError
from ...settings.foreign import claude_codes_settings, read_json
from ...settings.schema import Settings
from .project import checkout_of, claude_codes_folder, main_root, slug
from .scopes import approved

LIKE_OURS = {"claude-code": "memory", "recollect": ""}
"""Each with the folder that it has below `projects/<slug>`."""

_SLUG = re.compile(r"([A-Za-z]-)?-[A-Za-z0-9-]*")


@dataclass(frozen=True)
class Store:
    here: Path
    """This project's folder in it, which need not exist."""
    projects: dict[str, Path] | None
    """Every project's by its slug, or None if a single memory folder was named."""


def claude_codes_store(start: Path, checkout: Path, settings: Settings) -> Store:
    """A repository's own settings may move the folder, but not to wherever they like."""
    users = claude_codes_folder(start, read_json(places.claude_home() / "settings.json"))
    here = claude_codes_folder(start, claude_codes_settings(start))
    here = users if here == users else approved(here, checkout, settings)
    return Store(here, _projects(places.claude_home(), "claude-code"))


def named_store(kind: str, path: Path, start: Path) -> Store:
    """`path` is one project's memory folder, or the folder that holds `projects/`."""
    if not (folder := places.real(path)).is_dir():
        raise InputError("location.not_a_folder", path=path)
    for root in () if os.path.lexists(folder / "MEMORY.md") else (folder, folder / "memory", folder.parent):
        if (root != folder.parent or folder.name == "projects") and _slugs(root):
            return Store(root / "projects" / slug_at(start) / LIKE_OURS[kind], _projects(root, kind))
    below = folder / LIKE_OURS[kind]
    return Store(below if below.is_dir() and not any(folder.glob("*.[mM][dD]")) else folder, None)


def slug_at(start: Path) -> str:
    """Both programs go by the git root, whatever our own root markers are."""
    return slug(str(main_root(checkout_of(start, (".git",)))))


def _slugs(root: Path) -> list[Path]:
    return [folder for folder in sorted(root.glob("projects/*/")) if _SLUG.fullmatch(folder.name)]


def _projects(root: Path, kind: str) -> dict[str, Path]:
    folders = {project.name: project / LIKE_OURS[kind] for project in sorted(root.glob("projects/*/"))}
    return {name: folder for name, folder in folders.items() if any(folder.rglob("*.[mM][dD]"))}
