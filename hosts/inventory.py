"""What a new conversation in a project is given, item by item."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..agents.workspace import Workspace
from ..memory.folder import read_folder
from ..memory.format.index import not_loaded
from ..memory.format.lines import split_lines
from ..recall.instructions import Instructions
from ..recall.native import Native
from ..recall.parts import Part
from ..recall.reading import Reader
from ..recall.sources import Source
from .events.session import Session, shelves_of


@dataclass(frozen=True)
class Item:
    kind: str
    """`instructions`, `rule`, `import`, `skill`, `index`, or the tag of another section."""
    name: str
    size: int
    """In bytes, of what the conversation is given."""
    owner: str = ""
    paths: list[str] = field(default_factory=list)
    """If there are any, it is given only once a file that matches is touched."""


@dataclass(frozen=True)
class Gauge:
    """A whole index, of which hosts load only so many lines and bytes."""

    kind: str
    file: Path
    lines: int
    size: int
    left_out: int


@dataclass(frozen=True)
class Inventory:
    items: list[Item]
    gauges: list[Gauge]
    notes: list[str]


def _instructions(workspace: Workspace, folders: list[Path]) -> Iterator[Item]:
    settings = workspace.settings
    instructions = Instructions(settings, Reader(settings), Native(), workspace.project.checkout, takes_waiting=True)
    for source, text in instructions.texts(folders):
        yield Item(_kind_of(source), str(source.file), len(text.encode()), source.owner, list(source.paths))


def _kind_of(source: Source) -> str:
    if source.is_import:
        return "import"
    return "rule" if source.is_rule else "instructions"


def _name_of(part: Part) -> str:
    """Long-term memory points to the index, but comes from all topic files."""
    return str(Path(part.label).parent) if part.section.tag == "longterm" else part.label


def inventory_of(workspace: Workspace) -> Inventory:
    """For a host that loads nothing by itself. Another gets the same, less what it already has."""
    settings, session = workspace.settings, Session(workspace)
    context = session.context()
    sizes: dict[tuple[str, str], int] = {}
    for part in (part for part in context.parts if part.section.tag != "instructions"):
        if part.key.startswith("journal ") and not Path(part.label).exists():  # only a line that says so
            continue
        is_skill = part.key.startswith("skill ")
        key = ("skill", part.key.removeprefix("skill ")) if is_skill else (part.section.tag, _name_of(part))
        sizes[key] = sizes.get(key, 0) + len(part.text.encode(errors="replace")) + 1
    items = list(_instructions(workspace, list(map(Path, context.folders))))
    items += [Item(*key, size) for key, size in sizes.items()]
    gauges = []
    for shelf in shelves_of(workspace, "", []) if settings.memory_enabled else ():
        folder = read_folder(shelf.folder)
        if (index := folder.files.get(folder.index, "")) or shelf.kind == "project":
            sizes_of = len(split_lines(index)), len(index.encode()), len(not_loaded(index))
            gauges.append(Gauge(shelf.kind, shelf.folder / folder.index, *sizes_of))
    return Inventory(items, gauges, [*filter(None, [session.pause()]), *session.notes])
