"""Codex's tool calls, and the files that its patches changed."""

import re
from collections.abc import Iterator

from ..calls import absolute, arguments, describe
from ..fields import Record, encodable, mapping, string, texts
from ..steps import Work

CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")
PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
PATCH_APPLIED = "Success. Updated the following files:"


class Tools:
    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self._called: set[str] = set()
        self._patches: dict[str, tuple[str, ...]] = {}

    def work(self, item: Record) -> Iterator[Work]:
        """Newer logs report each applied patch in an event. In older ones only the call's output tells."""
        kind, call_id = string(item, "type"), string(item, "call_id") or string(item, "id")
        if kind in CALLS:
            self._called.add(call_id)
            yield Work(call=self._call(call_id, item))
        elif kind in OUTPUTS:
            paths = self._patches.pop(call_id, ())
            if paths and any(PATCH_APPLIED in text for text in texts(item.get("output"))):
                yield Work(wrote=paths)
        elif kind in ("FileChange", "patch_apply_end"):
            self._patches.pop(call_id, None)
            if item.get("status") == "completed" or item.get("success") is True:
                yield Work(wrote=tuple(self._changed(mapping(item, "changes"))))
        elif kind == "CommandExecution" and call_id not in self._called and item.get("source") != "user_shell":
            yield Work(call=f"exec_command {_command(item)}")  # run by the model's own program

    def _call(self, call_id: str, item: Record) -> str:
        name = string(item, "name") or string(item, "type").removesuffix("_call")
        inputs = arguments(item) or mapping(item, "action")
        command = _command(inputs)
        if files := PATCHED_FILE.findall(command or string(item, "input") or string(inputs, "input")):
            folder = absolute(string(inputs, "workdir"), self.cwd)
            kept = (moved or path for action, path, moved in files if action != "Delete")
            self._patches[call_id] = tuple(absolute(path.strip(), folder) for path in kept)
            return " ".join(["apply_patch", *(path for _, path, _ in files)])
        return f"{name} {command}" if command else describe(name, inputs)

    def _changed(self, changes: Record) -> Iterator[str]:
        for path in changes:
            if (change := mapping(changes, path)).get("type") != "delete":
                yield absolute(string(change, "move_path") or encodable(path), self.cwd)


def _command(inputs: Record) -> str:
    """A command line, or an argument vector without the shell that it starts."""
    words = texts(inputs.get("command") or inputs.get("cmd"))
    return " ".join(words[2:] if words[1:2] in (["-c"], ["-lc"], ["-Command"]) else words)
