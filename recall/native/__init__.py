"""What each host loads by itself, and so must not be given again. A host's module here offers `loaded(launch)`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from ...memory.locations.project import checkout_of
from ...settings.hosts import Host


@dataclass(frozen=True)
class Native:
    files: list[Path] = field(default_factory=list)
    """Instruction files, and folders of rules."""
    imports_under: Path | None = None
    """It follows its project files' imports to this folder, and the user's files' to any. None if it follows none."""
    skills: list[Path] = field(default_factory=list)
    memory: Path | None = None
    skill_names: Sequence[str] = ()
    distrusts: bool = False
    """The person has told it not to trust this project."""

    def loads(self, file: Path) -> bool:
        return any(file.is_relative_to(place) for place in self.files)


@dataclass(frozen=True)
class Launch:
    """Where a host was started. Each list of folders runs from broad to narrow."""

    folder: Path
    checkout: Path
    above: list[Path]
    """All from the disk's root down to it."""
    inside: list[Path]
    """All from the checkout down to it."""
    entered: list[Path]
    """Those below it to which the host's shell has gone."""
    touched: list[Path]
    """Those below it in which files were touched."""

    def skill_folders(self, home: Path, own: str) -> list[Path]:
        """Those of a host that reads `.agents` and, beside that, a folder of its `own`."""
        projects = [folder / name / "skills" for folder in self.inside for name in (".agents", own)]
        return [home / "skills", Path.home() / ".agents/skills", *projects]


def native(host: Host, launched: Path, entered: Iterable[Path] = (), touched: Iterable[Path] = ()) -> Native:
    if not host.loads_instructions:
        return Native()
    above, checkout = [*reversed(launched.parents), launched], checkout_of(launched, (".git",))
    inside = _under(checkout, above)
    launch = Launch(launched, checkout, above, inside, _under(launched, entered), _under(launched, touched))
    found: Native = import_module(host.module_in(__package__)).loaded(launch)
    return found


def first_in_each(folders: Iterable[Path], names: Sequence[str]) -> list[Path]:
    """In each folder, the first of these files that it has."""
    files = []
    for folder in folders:
        files += [folder / name for name in names if (folder / name).is_file()][:1]
    return files


def _under(top: Path, folders: Iterable[Path]) -> list[Path]:
    return [folder for folder in folders if folder.is_relative_to(top)]
