"""The files that may hold instructions for a folder, broad to narrow, and how far each may lead."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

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


def sources(
    settings: Settings, reader: Reader, native: Native, checkout: Path, folders: Sequence[Path]
) -> Iterator[Source]:
    def found_in(place: Source, names: Sequence[str], rules: Sequence[str]) -> Iterator[Source]:
        if settings.instructions:
            for file in (place.file / name for name in names):
                yield replace(place, file=file, is_native=native.loads(file))
        if settings.rules:
            for folder in rules:
                for file in reader.markdown_under(place.file / folder, place.bound):
                    yield replace(place, file=file, is_rule=True, is_native=native.loads(file))

    for folder in (Path(path).expanduser() for path in (MANAGED, *settings.managed_directories) if path):
        yield from found_in(Source(folder, "managed", checkout), USUAL, (RULES[0], "rules"))
    for folder in (places.claude_home(), Path.home() / ".agents"):
        reader.note_misspelt(folder, USUAL if settings.instructions else ())
        yield from found_in(Source(folder, "user", checkout), USUAL, ("rules",))
    for folder in folders:
        if folder == checkout and settings.instructions:  # further down, an `agents.md` is mostly a manual's page
            reader.note_misspelt(folder, (*USUAL, *LOCAL))
        project = Source(folder, "project", folder, bound_of(folder, checkout))
        names = [OVERRIDE if name == "AGENTS.md" and os.path.isfile(folder / OVERRIDE) else name for name in SHARED]
        if folder == places.real("~"):  # its `.claude` and `.agents` are the user's
            yield from found_in(project, names[: len(USUAL)], ())
        elif not is_another_branchs(folder, checkout):
            yield from found_in(project, names, RULES)
        yield from found_in(replace(project, owner="local"), LOCAL, ())


def bound_of(folder: Path, checkout: Path) -> Path:
    """A home folder that is itself a repository does not make all of it one project."""
    return checkout if folder.is_relative_to(checkout) and not places.real("~").is_relative_to(checkout) else folder


def is_another_branchs(folder: Path, checkout: Path) -> bool:
    """A worktree may lie inside its main checkout."""
    return not folder.is_relative_to(checkout) and folder.is_relative_to(main_root(checkout))
