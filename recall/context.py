"""All that a conversation should know, as parts. This only reads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..memory.folder import read_folder
from ..memory.locations.scopes import listed_agents
from ..policies.checkout.repository import git_folders
from ..settings import places
from ..settings.errors import DreamwardError
from ..settings.hosts import Host
from ..settings.messages import say
from ..settings.schema import Settings
from .index import index_parts
from .instructions import Instructions
from .native import Native, native
from .parts import Living, Part, Section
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
    host: Host
    settings: Settings
    checkout: Path
    start: Path
    launched: Path
    """Where the host was started, which decides what it loads by itself."""
    shelves: Sequence[Shelf]
    """The project's comes first."""
    touched: Sequence[Path] = ()
    is_paused: bool = False
    hosts_skills: Sequence[str] | None = None
    """Their names, where the host reports them."""
    conversation: str = ""

    @property
    def is_short_of_room(self) -> bool:
        return math.isfinite(self.host.most_bytes)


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
    living: list[Living] = field(default_factory=list)


def context_for(now: Situation) -> Context:
    settings, reader = now.settings, Reader(now.settings)
    chain = [*reversed(now.start.parents), now.start]
    nested = [Path(folder) for file in now.touched for folder in folders_down_to(str(file), str(now.checkout))]
    folders = list(dict.fromkeys([*chain, *nested]))
    own = native(now.host, now.launched, chain, nested)
    if now.hosts_skills is not None:
        own = replace(own, skills=[], skill_names=now.hosts_skills)
    trusted = [folder for folder in folders if not (own.distrusts and folder.is_relative_to(now.checkout))]
    if own.distrusts:
        reader.notes.append(say("recall.distrusted", host=now.host.title))
    instructions = Instructions(settings, reader, own, now.checkout, now.touched, now.is_short_of_room)
    parts = instructions.parts(trusted)
    if instructions.characters > settings.warn_characters:
        reader.notes.append(say("recall.long", count=instructions.characters, limit=settings.warn_characters))
    skills = []
    if settings.skills:
        skills = skills_for(reader, own, _with_skills(chain, trusted, now.checkout), now.checkout)
    parts += skill_parts(skills)
    if settings.memory_enabled:
        parts += _memory(now, own, reader.notes)
    living = _living(now, reader.notes) if settings.memory_enabled and not now.is_paused else []
    parts += [part for one in living for part in one.parts]
    by_name = {name: str(s.file) for s in skills if not s.says("user-invocable", "false") for name in s.names}
    notes = list(dict.fromkeys(reader.notes))
    return Context(parts, notes, list(map(str, folders)), instructions.waiting, by_name, living)


def _living(now: Situation, notes: list[str]) -> list[Living]:
    found = []
    try:
        if now.settings.journal:
            from .journal import journal_parts

            found.append(journal_parts(now.shelves[0].folder, now.settings, now.is_short_of_room))
        if now.settings.contexts and now.conversation:
            from .contexts import context_parts

            found.append(context_parts(now.conversation, now.settings))
    except DreamwardError as error:
        notes.append(str(error))
    return found


def _with_skills(chain: list[Path], trusted: list[Path], checkout: Path) -> list[Path]:
    """A repository's end at its root. Outside one, every folder on the way up counts."""
    top = checkout if git_folders(checkout) else Path(checkout.anchor)
    return [
        folder for folder in chain if folder in trusted and folder.is_relative_to(top) and folder != places.real("~")
    ]


def _memory(now: Situation, own: Native, notes: list[str]) -> list[Part]:
    """Claude Code brings guidance of its own for the folder that it loads."""
    section, folder = Section("memory"), now.shelves[0].folder
    if now.is_paused:
        return [Part("pause", section, say("guidance.paused"))]
    parts = []
    if own.memory != folder:
        parts.append(Part("guidance", section, inert("\n\n".join(_guidance(now)))))
    elif not now.settings.writing:
        parts.append(Part("no-writing", section, say("guidance.no_writing")))
    for shelf in (shelf for shelf in now.shelves if not _is_the_hosts(shelf, now.settings, own)):
        try:
            parts += index_parts(read_folder(shelf.folder), shelf.kind, shelf.name)
        except DreamwardError as error:
            notes.append(str(error))
    return parts


def _guidance(now: Situation) -> Iterator[str]:
    yield say("guidance.use", folder=now.shelves[0].folder)
    if not now.settings.writing:
        yield say("guidance.no_writing")
        return
    yield say("guidance.what")
    if now.settings.profile == "pi-memory":
        yield say("journal.save_with_profile")
    else:
        yield say(f"guidance.save_with_{_way_to_save(now)}")
        yield say("guidance.upkeep")
    if now.settings.create_only:
        yield say("guidance.create_only")


def _is_the_hosts(shelf: Shelf, settings: Settings, own: Native) -> bool:
    """Claude Code loads the memory that an agent's own definition asks for."""
    is_our_agents = shelf.name in dict(listed_agents(settings))
    return shelf.folder == own.memory or bool(own.memory and shelf.kind == "agent" and not is_our_agents)


def _way_to_save(now: Situation) -> str:
    if now.settings.create_only:
        return "tools"
    if now.settings.write_mode != "auto":
        return now.settings.write_mode
    needs_leave = now.host.has_sandbox and not now.shelves[0].folder.is_relative_to(now.checkout)
    return "tools" if needs_leave else "files"
