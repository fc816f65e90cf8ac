"""Working out what the light parts of the hook need to know about a folder."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from ...agents.pauses import Pauses
from ...agents.workspace import Workspace, open_workspace
from ...jobs.spool import private_folder
from ...memory.store import Memory
from ...recall.recalled import WORDS
from ...settings import places
from ...settings.messages import say
from ...settings.schema import Settings
from ..tools.call import tool_specs
from .ongoing import stamp_of
from .session import shelves_of, version_of
from .trouble import speak_their_language

KEPT_SECONDS = 90 * 24 * 3600


class Outlook(TypedDict):
    """What the settings and the pauses come to in a folder. It is kept as JSON."""

    version: str
    checkout: str
    folders: list[list[str]]
    """Each memory folder, with the folder of its state."""
    recall: str
    """The method. Like `journal` and `checkpoints`, it is empty if that is off."""
    limit: int
    writes_touch: bool
    lint: bool
    journal: str
    checkpoints: dict[str, Any]
    compact_at: float
    tools: list[dict[str, Any]]
    words: dict[str, str]
    is_paused: bool
    paused_conversations: list[str]


def stamped_outlook(cwd: str, agent: str) -> dict[str, object]:
    """With the stamps of the files that it rests on. They are taken first, so that a change meanwhile is noticed."""
    speak_their_language()
    _prune()
    start = places.real(cwd)
    with Pauses() as pauses:
        files = [pauses.file, places.user_settings(), places.admin_settings(), places.claude_home() / "settings.json"]
        files += [Path(__file__), *(folder / places.REPOSITORY_SETTINGS for folder in (start, *start.parents))]
        stamps = {str(file): stamp_of(str(file)) for file in files}
        with open_workspace(start) as workspace:
            return {"stamps": stamps, "outlook": outlook_of(workspace, agent)}


def outlook_of(workspace: Workspace, agent: str = "") -> Outlook:
    settings, folders = workspace.settings, []
    for shelf in shelves_of(workspace, agent, []) if settings.memory_enabled else ():
        with Memory(shelf.folder) as memory:
            folders.append([str(memory.folder), str(memory.state)])
    with Pauses() as pauses:
        is_paused, paused_conversations = pauses.is_paused(workspace.project.root), pauses.conversations()
    return Outlook(
        version=version_of(workspace),
        checkout=str(workspace.project.checkout),
        folders=folders,
        recall=settings.recall_method if settings.recall_enabled else "",
        limit=settings.recall_limit,
        writes_touch=settings.touched_by != "reads",
        lint=settings.lint,
        journal=settings.journal_refresh if settings.journal and settings.memory_enabled else "",
        checkpoints=_checkpoints(settings),
        compact_at=settings.compact_at,
        tools=tool_specs(settings),
        words={name: say(f"guidance.{name}", days="{days}", file="{file}") for name in WORDS},
        is_paused=is_paused,
        paused_conversations=paused_conversations,
    )


def _checkpoints(settings: Settings) -> dict[str, object]:
    if not (settings.checkpoints and settings.memory_enabled and settings.writing):
        return {}
    prompt = say("checkpoints.prompt", trigger="{trigger}")
    if settings.contexts:
        prompt += f" {say('hook.not_from_chat')}"
    least = settings.checkpoint_characters
    return {"by": settings.checkpoints_by, "least": least, "prompt": prompt, "has_chat": settings.contexts}


def _prune() -> None:
    for file in Path(private_folder("hook")).iterdir():
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()
