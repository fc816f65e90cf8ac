"""The files that may hold instructions for a folder, broad to narrow, and how far each may lead."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..memory.locations.project import main_root
from ..settings import places
from ..settings.schema import Settings
from .native import Native
from .places import LOCAL, MANAGED, OVERRIDE, RULES, SHARED, USUAL
from .reading import Reader


@dataclass(frozen=True)
class Source:
    file: Path
    owner: str
    """`managed`, `user`, `project` or `local`."""
    base: Path
    """What a rule's paths are relative to."""
    bound: Path | None = None
    is_rule: bool = False
    is_native: bool = False
    is_import: bool = False
    paths: Sequence[str] = ()
    """Once it is read: those of the rule that it is, or that imports it."""


class _Place(NamedTuple):
    folder: Source
    names: Sequence[str]
    """Of its instruction files."""
    rules: Sequence[str] = ()
    """Its folders of rules."""


def sources(
    settings: Settings, reader: Reader, native: Native, checkout: Path, folders: Sequence[Path]
) -> Iterator[Source]:
    for place, names, rules in _places(settings, reader, checkout, folders):
        if settings.instructions:
            for file in (place.file / name for name in names):
                yield replace(place, file=file, is_native=native.loads(file))
        if settings.rules:
            for folder in rules:
                for file in reader.markdown_under(place.file / folder, place.bound):
                    yield replace(place, file=file, is_rule=True, is_native=native.loads(file))


def _places(settings: Settings, reader: Reader, checkout: Path, folders: Sequence[Path]) -> Iterator[_Place]:
    for path in filter(None, (MANAGED, *settings.managed_directories)):
        yield _Place(Source(Path(path).expanduser(), "managed", checkout), USUAL, (RULES[0], "rules"))
    for folder in (places.claude_home(), Path.home() / ".agents"):
        if settings.instructions:
            reader.note_misspelt(folder, USUAL)
        yield _Place(Source(folder, "user", checkout), USUAL, ("rules",))
    for folder in folders:
        if folder == checkout and settings.instructions:  # further down, an `agents.md` is mostly a manual's page
            reader.note_misspelt(folder, (*USUAL, *LOCAL))
        yield from _of_the_project(folder, checkout)


def _of_the_project(folder: Path, checkout: Path) -> Iterator[_Place]:
    project = Source(folder, "project", folder, bound_of(folder, checkout))
    names = [OVERRIDE if name == "AGENTS.md" and os.path.isfile(folder / OVERRIDE) else name for name in SHARED]
    if folder == places.real("~"):  # its `.claude` and `.agents` are the user's
        yield _Place(project, names[: len(USUAL)])
    elif not is_another_branchs(folder, checkout):
        yield _Place(project, names, RULES)
    yield _Place(replace(project, owner="local"), LOCAL)


def bound_of(folder: Path, checkout: Path) -> Path:
    """A home folder that is itself a repository does not make all of it one project."""
    return checkout if folder.is_relative_to(checkout) and not places.real("~").is_relative_to(checkout) else folder


def is_another_branchs(folder: Path, checkout: Path) -> bool:
    """A worktree may lie inside its main checkout."""
    return not folder.is_relative_to(checkout) and folder.is_relative_to(main_root(checkout))
