"""Our own memory tools."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ...agents import main_model
from ...agents.scopes import has_personal
from ...agents.workspace import Workspace
from ...memory.draft import Draft
from ...memory.lint import warnings_for
from ...memory.locations.scopes import personal_folder
from ...memory.run import Run
from ...memory.search.find import MODES, search
from ...memory.store import Memory
from ...policies.verdict import Denied
from ...recall.text import restored
from ...sandbox.memory_tools import MemoryTools
from ...settings.messages import say
from .tool import SWITCH, TEXT, Answer, Call, Tool, between, one_of

MOST_NOTES = 12


def written(workspace: Workspace, run: Run) -> Answer:
    """What the model is told of a run that its call made."""
    is_error = bool(run.denied) or run.status == "failed"
    if run.status not in ("committed", "held"):
        return Answer(run.reason, is_error)
    changes = ", ".join(f"{change.op} {change.path}" for change in run.changes)
    if run.status == "held":
        return Answer(say("mcp.held", changes=changes, run=run.id, reason=run.reason), is_error)
    paths = [change.path for change in run.changes]
    warnings = warnings_for(workspace.memory.snapshot(), paths) if workspace.settings.lint else []
    lines = [say("mcp.done", changes=changes, run=run.id), *(say("mcp.warning", text=text) for text in warnings)]
    return Answer("\n".join(lines), is_error)


def _write(tool: str, call: Call) -> Answer:
    given = call.given | {key: restored(call.given[key]) for key in ("old", "new", "content") if key in call.given}
    given["path"] = _below(call.workspace.memory.folder, given["path"])
    return written(call.workspace, main_model.write(call.workspace, tool, given, call.conversation, call.create_only))


def _read(call: Call) -> Answer:
    memory, run = call.workspace.memory, Run(main_model.HELPER)
    try:
        return Answer(MemoryTools(Draft(memory.snapshot(), run), None).read(_below(memory.folder, call.given["path"])))
    except Denied as denial:
        if denial.verdict.rule == "write.missing":  # a wrong guess, and no matter for the history
            raise
        return Answer(main_model.refuse(memory, run, "memory_read", denial).reason, True)


def _list(call: Call) -> Answer:
    memory = call.workspace.memory
    draft = Draft(memory.snapshot(), Run(main_model.HELPER))
    prefix = call.given.get("path_prefix", "").removeprefix(str(memory.folder)).lstrip("/")
    prefix = "" if prefix == "." else prefix.removeprefix("./")
    draft.files = {path: text for path, text in draft.files.items() if path.startswith(prefix)}
    return Answer(MemoryTools(draft, said=None).list())


def _status(call: Call) -> Answer:
    from ..reports.status import status_of  # the hook lists these tools, and this brings in all of extraction

    found = status_of(call.workspace, call.conversation)
    return Answer("\n".join([*(text for text, _ in found.lines()), *_noted(found.notes)]))


def _search(call: Call) -> Answer:
    """Scores of two folders cannot be compared, so the personal hits follow under a heading."""
    lines = list(_hits(call.workspace.memory, call.given))
    if "scope" not in call.given and has_personal(call.workspace) and personal_folder().is_dir():
        with Memory(personal_folder()) as personal:
            theirs = [line for line in _hits(personal, call.given) if line not in lines]
        lines += [say("mcp.personal_hits"), *theirs] if theirs else []
    return Answer("\n".join(lines) or say("read.nothing"))


def _hits(memory: Memory, given: Mapping[str, Any]) -> Iterator[str]:
    found = search(memory, given["query"], given.get("mode", "keyword"), given.get("limit", 5))
    for hit in found.hits:
        yield f"{hit.path}: {hit.description}" + (f"\n  {' '.join(hit.snippet.split())}" if hit.snippet else "")
    yield from _noted(list(found.notes))


def _noted(notes: list[str]) -> list[str]:
    return [f"{say('cli.note')} {note}" for note in notes[:MOST_NOTES]]


def _below(folder: Path, path: str) -> str:
    """A leading / means the memory folder, unless the path starts in a real folder of this machine."""
    first, deeper, _ = path[1:].partition("/")
    if not path.startswith("/") or (deeper and os.path.isdir(f"/{first}") and not os.path.isdir(folder / first)):
        return path
    return path if deeper and Path(path).is_relative_to(folder) else path[1:]


def _changing(name: str, parameters: dict[str, Any], **more: Any) -> Tool:
    return Tool("mcp", name, {"path": TEXT} | parameters | {"scope?": TEXT}, partial(_write, name), **more)


TOOLS = (
    Tool("mcp", "memory_list", {"path_prefix?": TEXT, "scope?": TEXT}, _list, is_read_only=True),
    Tool("mcp", "memory_read", {"path": TEXT, "scope?": TEXT}, _read, is_read_only=True),
    _changing("memory_write", {"content": TEXT}),
    _changing(
        "memory_edit",
        {"old": TEXT, "new": TEXT, "replace_all?": SWITCH},
        needs_to_change=True,
        aliases={"old_string": "old", "new_string": "new"},  # Recollect's
    ),
    _changing("memory_delete", {"reason?": TEXT}, needs_to_change=True),
    Tool(
        "mcp",
        "memory_search",
        {"query": TEXT, "mode?": one_of(*MODES), "limit?": between(1, 50), "scope?": TEXT},
        _search,
        is_read_only=True,
    ),
    Tool("mcp", "memory_status", {"scope?": TEXT}, _status, is_read_only=True),
)
