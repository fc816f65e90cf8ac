"""Finding and reading the conversations that have contexts."""

from dataclasses import dataclass
from pathlib import Path

from ...memory.cards.captured import Captured
from ...memory.cards.contexts import Contexts, contexts_in
from ...memory.locations.scopes import conversation_folder, conversation_folders
from ...memory.store import Memory
from ...settings.errors import InputError
from ...settings.schema import Settings


@dataclass(frozen=True)
class Listed:
    conversation: str
    folder: Path
    changed: float
    contexts: Contexts


def check_on(settings: Settings) -> None:
    if not settings.contexts:
        raise InputError("contexts.off")


def conversations(settings: Settings) -> list[Listed]:
    """The one that changed last comes first."""
    found = [_listed(folder, settings) for folder in conversation_folders()]
    return sorted((one for one in found if one.conversation), key=lambda one: -one.changed)


def read_contexts(settings: Settings, conversation: str) -> Contexts:
    """A conversation that is not known has empty ones."""
    folder = conversation_folder(conversation)
    return _listed(folder, settings).contexts if folder.is_dir() else contexts_in({}, settings.first_context)


def captured_count(conversation: str) -> int:
    """The messages that maintenance has not landed. Those of a run that the person has decided on are let go."""
    if not (Captured.exists() and (folder := conversation_folder(conversation)).is_dir()):
        return 0
    with Captured() as captured, Memory(folder) as memory:
        return len(captured.sweep(conversation, memory))


def _listed(folder: Path, settings: Settings) -> Listed:
    with Memory(folder) as memory:
        snapshot = memory.snapshot()
        changed = max([*snapshot.modified.values(), *(time for time, _ in memory.ledger.moments("committed", 1)), 0])
    contexts = contexts_in(snapshot.files, settings.first_context)
    contexts.problems += snapshot.problems.values()
    return Listed(contexts.conversation, folder, changed, contexts)
