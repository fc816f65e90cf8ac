"""A project together with the personal memory or an agent's, in place of its own."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..memory.locations.project import Location
from ..memory.locations.scopes import (
    AGENT_SCOPES,
    agent_folder,
    agent_scope,
    agents_with_folders,
    conversation_folders,
    personal_folder,
)
from ..memory.store import Memory
from ..settings import places
from ..settings.errors import InputError
from ..settings.messages import say
from .workspace import Project, Workspace

SCOPES = ("personal", "vault", *AGENT_SCOPES)
PERSONAL = "--scope personal"
LATEST_CONVERSATIONS = 10


def locate_scope(project: Project, scope: str | None, agent: str | None = None) -> Location | None:
    """None stands for the project's own memory."""
    settings = project.settings
    if agent is not None:
        chosen = scope or agent_scope(agent, project.checkout, settings)
        folder = agent_folder(agent, chosen or "user", project.checkout, settings)  # a bad name is told first
        if not chosen:
            raise InputError("scopes.no_memory", name=agent)
        return Location(folder, say("scopes.agent", name=agent, scope=chosen), origin="agent")
    if scope == "personal":
        return personal_location() if settings.personal else personal_location(say("scopes.personal_off"))
    if scope == "vault":
        if not settings.vault:
            raise InputError("scopes.no_vault")
        return Location(places.real(settings.vault), say("scopes.vault"), origin="vault")
    if scope not in (None, "project"):
        raise InputError("scopes.needs_agent", scope=scope)
    return None


def personal_location(*notes: str) -> Location:
    return Location(personal_folder(), say("scopes.personal"), list(notes), origin="personal")


def conversation_location(folder: Path) -> Location:
    return Location(folder, say("scopes.conversation"), origin="conversation")


def has_personal(workspace: Workspace) -> bool:
    """Whether the personal memory goes with this one. Whoever names one folder wants everything in it."""
    return workspace.settings.personal and workspace.location.origin in ("own", "shared")


def other_scopes(project: Project) -> dict[str, Location]:
    """The other memories that may be used here, by the options that choose each."""
    if places.is_apart():
        return {}
    wanted: dict[str, tuple[str, str | None]] = {PERSONAL: ("personal", None)} if project.settings.personal else {}
    wanted |= {"--scope vault": ("vault", None)} if project.settings.vault else {}
    for name, scope in agents_with_folders(project.checkout, project.settings):
        wanted[f"--agent {name} --scope {scope}"] = (scope, name)
    found = {}
    for options, (scope, agent) in wanted.items():
        with suppress(InputError):  # whoever asks for that agent is told why not
            if location := locate_scope(project, scope, agent):
                found[options] = location
    for folder in conversation_folders()[:LATEST_CONVERSATIONS] if project.settings.contexts else ():
        found[f'--memory-dir "{folder}"'] = conversation_location(folder)
    return found


def other_memories(workspace: Workspace) -> Iterator[tuple[str, Memory]]:
    """Each is open until the next is asked for."""
    for options, location in other_scopes(workspace.project).items():
        if places.real(location.directory) != workspace.memory.folder:
            with Memory(location.directory) as memory:
                yield options, memory


def holder_of(project: Project, run: str) -> Location | None:
    """The other scope whose history has a run by this whole id. `last` and a short id stay in their scope."""
    locations = [*other_scopes(project).values(), *map(conversation_location, conversation_folders())]
    for location in locations if len(run) == 8 else ():
        with Memory(location.directory) as memory, suppress(InputError):
            memory.ledger.get(run)
            return location
    return None
