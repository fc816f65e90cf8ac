"""The JSON table of hooks that Claude Code and Codex share: events, then groups, then handlers."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...memory.run import Change
from ...settings import places
from ...settings.foreign import broken, read_json
from ...settings.messages import say
from . import json_text
from .files import exact_text
from .hook_line import handler, hook_of

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")


class Entry(NamedTuple):
    event: str
    group: int
    number: int
    handler: dict[str, Any]

    @property
    def route(self) -> json_text.Route:
        return ("hooks", self.event, self.group, "hooks", self.number)


@dataclass(frozen=True)
class HookTable:
    file: Path
    host: str

    def entries(self) -> list[Entry]:
        """Ours."""
        return list(self._ours(self._checked()))

    def hook(self) -> Path | None:
        return next((hook_of(entry.handler, self.host) for entry in self.entries()), None)

    def change(self, hook: Path | None) -> Change:
        table, before = self._checked(), exact_text(self.file)
        is_in = any(self._ours(table))
        if hook and not is_in:
            self._note_what_is_there(table, before)
        if not hook:
            return Change(str(self.file), before, self._without(before) if before and is_in else before)
        text = before if before and before.strip("\ufeff \t\r\n") else "{}\n"
        for event in EVENTS:
            text = self._with(text, event, hook)
        return Change(str(self.file), before, text)

    def _with(self, text: str, event: str, hook: Path) -> str:
        """Ours goes last and then stays in its place, for Codex trusts a hook by its position."""
        table, wanted = _parsed(text), handler(hook, self.host)
        if entry := next((entry for entry in self._ours(table) if entry.event == event), None):
            theirs = {key: value for key, value in entry.handler.items() if key != "args"}
            if theirs | wanted == entry.handler:
                return text
            if entry.handler.keys() >= wanted.keys() and ("args" in wanted) == ("args" in entry.handler):
                return json_text.replaced(text, [*entry.route, "command"], wanted["command"])
            return json_text.replaced(text, entry.route, theirs | wanted)
        group = {"hooks": [wanted]}
        if "hooks" not in table:
            return json_text.appended(text, ["hooks"], {event: [group]})
        if event not in table["hooks"]:
            return json_text.appended(text, ["hooks", event], [group])
        return json_text.appended(text, ["hooks", event, 0], group)

    def _without(self, text: str) -> str | None:
        """A list, a table or a file that held only our part goes too, unless it was there before."""
        was_there: dict[str, Any] = {"routes": [], "blank": None}
        with suppress(OSError, ValueError):
            was_there = json.loads(self._note.read_bytes())
        for entry in reversed(list(self._ours(_parsed(text)))):
            hooks = _parsed(text)["hooks"]
            steps = [(hooks[entry.event][entry.group]["hooks"], 3), (hooks[entry.event], 2), (hooks, 1)]
            route = entry.route
            for container, depth in steps:
                if len(container) > 1 or list(entry.route[:depth]) in was_there["routes"]:
                    break
                route = entry.route[:depth]
            text = json_text.removed(text, route)
        if _parsed(text):
            return text
        return was_there["blank"] or (text if self.file.is_symlink() else was_there["blank"])

    def _note_what_is_there(self, table: dict[str, Any], text: str | None) -> None:
        routes = [["hooks"], *(["hooks", event] for event in table["hooks"])] if "hooks" in table else []
        self._note.write_text(json.dumps({"routes": routes, "blank": None if table else text}))

    @property
    def _note(self) -> Path:
        return places.private_folder("state") / f"before-{self.host}.json"

    def _checked(self) -> dict[str, Any]:
        table = read_json(self.file)
        hooks = table.get("hooks", {})
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in EVENTS):
            raise broken(self.file, say("settings.foreign_shape"))
        return table

    def _ours(self, table: dict[str, Any]) -> Iterator[Entry]:
        for event, groups in table.get("hooks", {}).items():
            for at, group in enumerate(groups if isinstance(groups, list) else ()):
                handlers = group.get("hooks") if isinstance(group, dict) else None
                for number, found in enumerate(handlers if isinstance(handlers, list) else ()):
                    if hook_of(found, self.host):
                        yield Entry(event, at, number, found)


def _parsed(text: str) -> Any:
    return json.loads(text.encode())
