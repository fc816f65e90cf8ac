"""The memory folders besides a project's own: the personal one, and those of agents and conversations."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...policies.checkout.repository import read_small
from ...settings import places
from ...settings.errors import InputError
from ...settings.schema import Settings
from ..format.topic import parse

AGENT_SCOPES = ("user", "project", "local")

# One path part on every system: no device name, and no ending that Windows strips.
_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z))\w[\w.-]{0,79}(?<!\.)", re.IGNORECASE)


def personal_folder() -> Path:
    return places.home() / "personal"


def conversation_folder(conversation: str) -> Path:
    """Both contexts and the bridge lie in one folder, so that a fact crosses the bridge in one run."""
    return places.home() / "conversations" / hashlib.sha256(conversation.encode(errors="replace")).hexdigest()[:32]


def conversation_folders() -> list[Path]:
    """The one that changed last comes first."""
    return sorted((places.home() / "conversations").glob("*/"), key=os.path.getmtime, reverse=True)


def agent_folder(name: str, scope: str, checkout: Path, settings: Settings) -> Path:
    """The real path of Claude Code's folder for this agent. It need not exist."""
    if not _NAME.fullmatch(name):
        raise InputError("scopes.bad_agent", name=ascii(name[:100]))
    if scope not in AGENT_SCOPES:
        raise InputError("scopes.bad_scope", name=name, scope=ascii(scope[:100]))
    folder = _parent(scope, checkout) / name
    return places.real(folder) if scope == "user" else approved(folder, checkout, settings)


def agent_scope(name: str, checkout: Path, settings: Settings) -> str | None:
    """None if the agent has no memory. A project's definition hides the user's of the same name."""
    if not _NAME.fullmatch(name):
        return None
    if (scope := dict(listed_agents(settings)).get(name)) is not None:
        if scope not in AGENT_SCOPES:
            raise InputError("scopes.bad_entry", name=name)
        return scope
    for folder in (checkout / ".claude", places.claude_home()):
        if os.path.isfile(file := folder / "agents" / f"{name}.md"):
            scope = parse(read_small(file)).get("memory").partition("#")[0].strip().lower()
            return scope if scope in AGENT_SCOPES else None
    return None


def agents_with_folders(checkout: Path, settings: Settings) -> list[tuple[str, str]]:
    """The name and scope of each agent whose folder exists, or that the settings name."""
    found = [(folder.name, scope) for scope in AGENT_SCOPES for folder in sorted(_parent(scope, checkout).glob("*/"))]
    return list(dict.fromkeys([*listed_agents(settings), *found]))


def approved(folder: Path, checkout: Path, settings: Settings) -> Path:
    """The real path of a folder that a repository chose. Only the person lets it lie outside the repository."""
    real = places.real(folder)
    if not any(real.is_relative_to(places.real(root)) for root in (str(checkout), *settings.trusted) if root):
        raise InputError("scopes.outside" if real.exists() else "scopes.outside_new", folder=folder, real=real)
    return real


def _parent(scope: str, checkout: Path) -> Path:
    if scope == "user":
        return places.claude_home() / "agent-memory"
    return checkout / ".claude" / ("agent-memory" if scope == "project" else "agent-memory-local")


def listed_agents(settings: Settings) -> Iterator[tuple[str, str]]:
    for name, _, scope in (entry.partition(":") for entry in settings.agents):
        yield name.strip(), scope.strip().lower()
