"""The JSON table of hooks that Claude Code and Codex share: events, then groups, then handlers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...memory.run import Change
from ...settings.foreign import broken
from ...settings.hosts import Host
from ...settings.messages import say
from . import json_text
from .hook_line import handler, hook_of
from .json_file import JsonFile


class Entry(NamedTuple):
    event: str
    group: int
    number: int
    handler: dict[str, Any]
    matcher: object

    @property
    def route(self) -> json_text.Route:
        return ("hooks", self.event, self.group, "hooks", self.number)


@dataclass(frozen=True)
class HookTable:
    file: Path
    host: Host

    @property
    def events(self) -> dict[str, str]:
        """Each with the tools that it is for."""
        return {
            **dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd", "PreCompact"), ""),
            "PreToolUse": "mcp__dreamward__.*",
            "PostToolUse": self.host.touching_tools,
        }

    def entries(self) -> list[Entry]:
        """Ours."""
        return list(self._ours(self._open()))

    def hook(self) -> Path | None:
        return next((hook_of(entry.handler, self.host.name) for entry in self.entries()), None)

    def change(self, hook: Path | None) -> Change:
        file = self._open()
        entries = list(self._ours(file))
        if hook:
            if not entries:
                file.note_what_is_there()
            for event in self.events:
                self._put(file, event, handler(hook, self.host.name))
        else:
            for entry in reversed(entries):
                group, event, table = entry.route[:3], entry.route[:2], entry.route[:1]
                file.remove(entry.route, group, event, table)
        return file.change()

    def _put(self, file: JsonFile, event: str, wanted: dict[str, Any]) -> None:
        """Ours goes last and then stays in its place, for Codex trusts a hook by its position."""
        group = ({"matcher": self.events[event]} if self.events[event] else {}) | {"hooks": [wanted]}
        entry = next((entry for entry in self._ours(file) if entry.event == event), None)
        if not entry and event not in file.table:
            file.add(event, [group])
        elif not entry:
            file.text = json_text.appended(file.text, ["hooks", event, 0], group)
        elif ("args" in wanted) != ("args" in entry.handler):
            theirs = {key: value for key, value in entry.handler.items() if key != "args"}
            file.text = json_text.replaced(file.text, entry.route, theirs | wanted)
        elif entry.handler["command"] != wanted["command"]:
            file.text = json_text.replaced(file.text, [*entry.route, "command"], wanted["command"])

    def _open(self) -> JsonFile:
        file = JsonFile(self.file, "hooks")
        if not all(isinstance(file.table.get(event, []), list) for event in self.events):
            raise broken(self.file, say("settings.foreign_shape"))
        return file

    def _ours(self, file: JsonFile) -> Iterator[Entry]:
        for event, groups in file.table.items():
            for at, group in enumerate(groups if isinstance(groups, list) else ()):
                handlers = group.get("hooks") if isinstance(group, dict) else None
                for number, found in enumerate(handlers if isinstance(handlers, list) else ()):
                    if hook_of(found, self.host.name):
                        yield Entry(event, at, number, found, group.get("matcher"))
