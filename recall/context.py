"""All that a conversation should know, as parts. This only reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..memory.folder import read_folder
from ..settings import places
from ..settings.errors import DreamwardError
from ..settings.messages import say
from ..settings.schema import Settings
from .index import index_parts
from .instructions import Instructions
from .native import Native, native
from .parts import Part, Section
from .places import folders_down_to
from .reading import Reader
from .skills import skill_parts, skills_for
from .text import inert


@dataclass(frozen=True)
class Shelf:
    """One of the memory folders that a conversation has."""

    kind: str
    """`project`, `personal` or `agent`."""
    folder: Path
    name: str = ""


@dataclass(frozen=True)
class Situation:
    host: str
    settings: Settings
    checkout: Path
    start: Path
    launched: Path
    """Where the host was started, which decides what it loads by itself."""
    shelves: Sequence[Shelf]
    """The project's comes first."""
    touched: Sequence[Path] = ()
    is_paused: bool = False


@dataclass
class Context:
    parts: list[Part] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """For the person."""
    folders: list[str] = field(default_factory=list)
    """Those whose instructions are in."""
    waiting: list[tuple[str, list[str]]] = field(default_factory=list)
    skills: dict[str, str] = field(default_factory=dict)
    """The files of those that the person can call by name."""


def context_for(now: Situation) -> Context:
    settings, reader = now.settings, Reader(now.settings.trusted)
    chain = [*reversed(now.start.parents), now.start]
    nested = [Path(folder) for file in now.touched for folder in folders_down_to(str(file), str(now.checkout))]
    folders = list(dict.fromkeys([*chain, *nested]))
    own = native(now.host, now.launched, nested if now.host == "dsh" else folders)
    instructions = Instructions(settings, reader, own, now.checkout, now.touched)
    parts = instructions.parts(folders)
    if instructions.characters > settings.warn_characters:
        reader.notes.append(say("recall.long", count=instructions.characters, limit=settings.warn_characters))
    inside = [folder for folder in chain if folder.is_relative_to(now.checkout) and folder != places.real("~")]
    skills = skills_for(reader, own, inside, now.checkout) if settings.skills else []
    parts += skill_parts(skills)
    if settings.memory_enabled:
        parts += _memory(now, own, reader.notes)
    by_name = {skill.name: str(skill.file) for skill in skills if not skill.says("user-invocable", "false")}
    return Context(parts, list(dict.fromkeys(reader.notes)), list(map(str, folders)), instructions.waiting, by_name)


def _memory(now: Situation, own: Native, notes: list[str]) -> list[Part]:
    """Claude Code brings guidance of its own for the folder that it loads."""
    section, folder = Section("memory"), now.shelves[0].folder
    if now.is_paused:
        return [Part("pause", section, say("guidance.paused"))]
    parts = []
    if own.memory != folder:
        saving = [say("guidance.what"), say(f"guidance.save_with_{_way_to_save(now)}"), say("guidance.upkeep")]
        saving += [say("guidance.create_only")] * now.settings.create_only
        texts = [
            say("guidance.use", folder=folder),
            *(saving if now.settings.writing else [say("guidance.no_writing")]),
        ]
        parts.append(Part("guidance", section, inert("\n\n".join(texts))))
    elif not now.settings.writing:
        parts.append(Part("guidance", section, say("guidance.no_writing")))
    for shelf in (shelf for shelf in now.shelves if shelf.folder != own.memory):
        try:
            parts += index_parts(read_folder(shelf.folder), shelf.kind, shelf.name)
        except DreamwardError as error:
            notes.append(str(error))
    return parts


def _way_to_save(now: Situation) -> str:
    """Pi has no sandbox. The other hosts write without asking only in the project."""
    if now.settings.create_only or now.settings.write_mode != "auto":
        return "tools" if now.settings.create_only else now.settings.write_mode
    return "files" if now.host == "pi" or now.shelves[0].folder.is_relative_to(now.checkout) else "tools"
