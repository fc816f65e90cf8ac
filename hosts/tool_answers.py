"""What the memory tools answer."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..agents.main_model import HELPER
from ..agents.scopes import has_personal
from ..agents.workspace import Workspace
from ..jobs.status import status_of
from ..memory.draft import Draft
from ..memory.lint import warnings_for
from ..memory.run import Run
from ..memory.scopes import personal_folder
from ..memory.search.find import search
from ..memory.store import Memory
from ..recall.parts import harmless
from ..sandbox.memory_tools import MemoryTools
from ..settings.messages import say

MOST_NOTES = 12


def shown(text: str) -> str:
    return harmless(text.encode(errors="replace").decode())


def read(workspace: Workspace, tool: str, given: Mapping[str, Any], conversation: str) -> str:
    if tool == "memory_search":
        return _search(workspace, given)
    if tool == "memory_status":
        found = status_of(workspace, conversation)
        return "\n".join([*(text for text, _ in found.lines()), *_noted(found.notes)])
    draft = Draft(workspace.memory.snapshot(), Run(HELPER))
    tools = MemoryTools(draft, said=None)
    if tool == "memory_read":
        return tools.read(given["path"])
    prefix = given.get("path_prefix", "").removeprefix(str(workspace.memory.folder)).lstrip("/")
    prefix = "" if prefix == "." else prefix.removeprefix("./")
    draft.files = {path: text for path, text in draft.files.items() if path.startswith(prefix)}
    return tools.list()


def written(workspace: Workspace, run: Run) -> str:
    if run.status not in ("committed", "held"):
        return run.reason
    changes = ", ".join(f"{change.op} {change.path}" for change in run.changes)
    if run.status == "held":
        return say("mcp.held", changes=changes, run=run.id, reason=run.reason)
    paths = [change.path for change in run.changes]
    warnings = warnings_for(workspace.memory.snapshot(), paths) if workspace.settings.lint else []
    return "\n".join([say("mcp.done", changes=changes, run=run.id), *(say("mcp.warning", text=w) for w in warnings)])


def _search(workspace: Workspace, given: Mapping[str, Any]) -> str:
    """Scores of two folders cannot be compared, so the personal hits follow under a heading."""
    lines = list(_hits(workspace.memory, given))
    if "scope" not in given and has_personal(workspace) and personal_folder().is_dir():
        with Memory(personal_folder()) as personal:
            theirs = [line for line in _hits(personal, given) if line not in lines]
        lines += [say("mcp.personal_hits"), *theirs] if theirs else []
    return "\n".join(lines) or say("read.nothing")


def _hits(memory: Memory, given: Mapping[str, Any]) -> Iterator[str]:
    found = search(memory, given["query"], given.get("mode", "keyword"), given.get("limit", 5))
    for hit in found.hits:
        yield f"{hit.path}: {hit.description}" + (f"\n  {' '.join(hit.snippet.split())}" if hit.snippet else "")
    yield from _noted(list(found.notes))


def _noted(notes: list[str]) -> list[str]:
    return [f"{say('cli.note')} {note}" for note in notes[:MOST_NOTES]]
