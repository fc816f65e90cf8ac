"""Whether a helper may run at all. Each function gives the reason why not, for the history, or nothing."""

from pathlib import Path

from ..settings import places
from ..settings.environment import is_disabled
from ..settings.messages import say
from ..settings.schema import Settings
from .pauses import Pauses


def switched_off(enabled: bool = True, key: str = "") -> str:
    """Why no helper may run, or nothing."""
    if is_disabled() and not places.is_apart():
        return say("helper.disabled")
    return "" if enabled else say("helper.off", key=key)


def memory_off(settings: Settings) -> str:
    """Why no model may read the memory, or nothing."""
    return switched_off(settings.memory_enabled, "memory.enabled")


def writing_off(settings: Settings, switch: str = "memory.writing") -> str:
    """Why no model may write to it, or nothing. `switch` is the key of the helper's own setting."""
    return (
        memory_off(settings)
        or switched_off(settings.writing, "memory.writing")
        or switched_off(settings.get(switch), switch)
    )


def paused(root: Path, conversation: str = "") -> str:
    """Which pause is in force, or nothing."""
    with Pauses() as pauses:
        if pauses.is_paused(root):
            return say("helper.project_paused")
        return say("helper.conversation_paused") if pauses.is_paused(conversation) else ""
