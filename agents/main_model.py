"""The writes of the conversation's own model. Each is one run, through a helper's tools, policy and review."""

from collections.abc import Callable, Mapping
from typing import Any

from ..memory.draft import Draft
from ..memory.format.lines import plain
from ..memory.format.statements import shorten
from ..memory.run import Run
from ..memory.store import Memory
from ..policies.secrets.filter import redact
from ..policies.verdict import Denied
from ..sandbox.memory_tools import MemoryTools
from ..settings.messages import say
from .workspace import Workspace

HELPER = "tools"
"""What the history calls these runs."""


def write(workspace: Workspace, tool: str, given: Mapping[str, Any], conversation: str, create_only: bool) -> Run:
    def fill(draft: Draft) -> None:
        _check(workspace, draft, tool, given["path"], create_only)
        _stage(draft, tool, given)

    return as_the_model(workspace.memory, tool, conversation, fill)


def as_the_model(
    memory: Memory, tool: str, conversation: str, fill: Callable[[Draft], object], helper: str = HELPER
) -> Run:
    """The lock is held throughout, so that calls made side by side do not find each other's base stale."""
    with memory.locked(), memory.running(Run(helper, conversation=conversation)) as run:
        draft = memory.draft(run)
        try:
            fill(draft)
        except Denied as denial:
            return refuse(memory, run, tool, denial)
        memory.commit(draft)
    return run


def refuse(memory: Memory, run: Run, tool: str, denial: Denied) -> Run:
    rule, reason = denial.verdict.rule, shorten(redact(str(denial).encode(errors="replace").decode()), 1000)
    run.denied.append({"tool": tool, "rule": rule, "reason": reason})
    return memory.settle(run, "unchanged", say("tools.denied", rule=rule, reason=reason))


def _check(workspace: Workspace, draft: Draft, tool: str, path: str, create_only: bool) -> None:
    if create_only and (tool != "memory_write" or draft.path(path) in draft.files):
        raise Denied("mcp.create_only", path=draft.path(path))
    if tool == "memory_delete" and not workspace.settings.delete:
        raise Denied("mcp.no_delete")


def _stage(draft: Draft, tool: str, given: Mapping[str, Any]) -> None:
    tools, path = MemoryTools(draft, said=None), given["path"]
    if tool == "memory_write":
        tools.write(path, given["content"])
    elif tool == "memory_delete":
        tools.delete(path, given.get("reason", "").strip() or say("mcp.no_reason"))
    elif given.get("replace_all") and _occurs_only_in_sight(old := plain(given["old"]), text := tools.read(path)):
        tools.write(path, text.replace(old, plain(given["new"])))
    else:
        tools.edit(path, given["old"], given["new"])


def _occurs_only_in_sight(old: str, text: str) -> bool:
    """A replacement may not reach into a hidden secret."""
    return bool(old) and 0 < redact(text).count(old) == text.count(old)
