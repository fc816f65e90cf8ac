"""Working out what the light parts of the hook need to know about a folder."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...agents.pauses import Pauses
from ...agents.workspace import Workspace, open_workspace
from ...jobs.spool import private_folder
from ...memory.locations.scopes import agent_folder, agent_scope, personal_folder
from ...memory.store import Memory
from ...recall.context import Shelf
from ...recall.parts import digest_of
from ...recall.recalled import WORDS
from ...settings import places
from ...settings.errors import DreamwardError
from ...settings.messages import say
from ...settings.schema import Settings
from ..tools.call import tool_specs
from .ongoing import stamp_of
from .trouble import speak_their_language

KEPT_SECONDS = 90 * 24 * 3600


def make_outlook(payload: dict[str, str]) -> dict[str, Any]:
    speak_their_language()
    _prune()
    with Pauses() as pauses:
        start = places.real(payload["cwd"])
        files = [pauses.file, places.user_settings(), places.admin_settings(), places.claude_home() / "settings.json"]
        files += [Path(__file__), *(folder / places.REPOSITORY_SETTINGS for folder in (start, *start.parents))]
        stamps = {str(file): stamp_of(str(file)) for file in files}  # first, so that a change meanwhile is noticed
        with open_workspace(start) as workspace:
            is_paused = pauses.is_paused(workspace.project.root)
            paused = {"is_paused": is_paused, "paused_conversations": pauses.conversations()}
            return outlook_of(workspace, payload.get("agent_type", "")) | paused | {"stamps": stamps}


def outlook_of(workspace: Workspace, agent: str = "") -> dict[str, Any]:
    settings, folders = workspace.settings, []
    for shelf in shelves_of(workspace, agent, []) if settings.memory_enabled else ():
        with Memory(shelf.folder) as memory:
            folders.append([str(memory.folder), str(memory.state)])
    return {
        "version": version_of(workspace),
        "checkout": str(workspace.project.checkout),
        "folders": folders,
        "recall": settings.recall_method if settings.recall_enabled else "",
        "limit": settings.recall_limit,
        "writes_touch": settings.touched_by != "reads",
        "lint": settings.lint,
        "journal": settings.journal_refresh * (settings.journal and settings.memory_enabled),
        "checkpoints": _checkpoints(settings),
        "compact_at": settings.compact_at,
        "tools": tool_specs(settings),
        "words": {name: say(f"guidance.{name}", days="{days}", file="{file}") for name in WORDS},
    }


def _checkpoints(settings: Settings) -> dict[str, object]:
    if not (settings.checkpoints and settings.memory_enabled and settings.writing):
        return {}
    prompt = say("checkpoints.prompt", trigger="{trigger}") + f" {say('hook.not_from_chat')}" * settings.contexts
    least = settings.checkpoint_characters
    return {"by": settings.checkpoints_by, "least": least, "prompt": prompt, "has_chat": settings.contexts}


def version_of(workspace: Workspace) -> str:
    return digest_of(f"{workspace.project.start} {workspace.settings}")


def shelves_of(workspace: Workspace, agent: str, notes: list[str]) -> list[Shelf]:
    settings, checkout = workspace.settings, workspace.project.checkout
    shelves = [Shelf("project", workspace.memory.folder)]
    if settings.personal:
        shelves.append(Shelf("personal", places.real(personal_folder())))
    try:
        if agent and (scope := agent_scope(agent, checkout, settings)):
            shelves.append(Shelf("agent", places.real(agent_folder(agent, scope, checkout, settings)), agent))
    except DreamwardError as error:
        notes.append(str(error))
    return [shelf for number, shelf in enumerate(shelves) if shelf.folder not in [s.folder for s in shelves[:number]]]


def _prune() -> None:
    for file in Path(private_folder("hook")).iterdir():
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()
