"""Codex: hooks in `hooks.json`, which the person has to trust, and a skill for each command."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from ...memory.run import Change
from ...settings import places
from ...settings.foreign import read_json, read_toml
from ...settings.messages import say
from .base import Installer
from .command_files import command_files
from .files import MARK, is_foreign, own_file
from .hook_table import Entry, HookTable
from .servers import server_in_toml
from .skill import skill

_NEVER_BY_A_MODEL = f"# {MARK}\npolicy:\n  allow_implicit_invocation: false\n"


class Codex(Installer):
    @property
    def table(self) -> HookTable:
        return HookTable(self.home / "hooks.json", self.host)

    def changes(self, hook: Path | None) -> list[Change]:
        changes = []
        for name, text in command_files(bool(hook), lambda name: self.is_theirs(name, Path.home())):
            folder = self.home / "skills" / name
            changes.append(own_file(folder / "SKILL.md", text))
            changes.append(own_file(folder / "agents" / "openai.yaml", text and _NEVER_BY_A_MODEL))
        server = server_in_toml(self.home / "config.toml", hook)
        return [*changes, skill(self.home, bool(hook)), server, self.table.change(hook)]

    def hook(self) -> Path | None:
        return self.table.hook()

    def obstacles(self) -> list[str]:
        """Codex skips a hook that is not trusted without a word."""
        file = self.home / "config.toml"
        config = read_toml(file)
        if _within(config, "features", "hooks") is False:
            return [say("install.hooks_off", key="features.hooks", file=file)]
        untrusted = [entry.event for entry in self.table.entries() if not self._is_trusted(entry, config)]
        return [say("install.untrusted", events=", ".join(untrusted))] if untrusted else []

    def parting(self) -> list[str]:
        hooks = read_json(self.table.file).get("hooks", {})
        moved = [entry.event for entry in self.table.entries() if entry.group + 1 < len(hooks[entry.event])]
        return [say("install.trust_again", events=", ".join(moved))] if moved else []

    def is_theirs(self, command: str, project: Path) -> bool:
        homes = [folder / name for folder in (Path.home(), project, *project.parents) for name in (".agents", ".codex")]
        return any(is_foreign(home / "skills" / command / "SKILL.md") for home in (self.home, *homes))

    def _is_trusted(self, entry: Entry, config: dict[str, Any]) -> bool:
        event = re.sub(r"(?<!^)(?=[A-Z])", "_", entry.event).lower()
        whole = {"async": False, "timeout": 1 if event == "session_end" else 600} | entry.handler
        text = json.dumps(
            {"event_name": event, "hooks": [whole]} | ({"matcher": entry.matcher} if entry.matcher else {}),
            sort_keys=True,
            separators=(",", ":"),
            ensure_ascii=False,
        )
        for file in (self.table.file, places.real(self.table.file.parent) / self.table.file.name):
            state = ("hooks", "state", f"{file}:{event}:{entry.group}:{entry.number}")
            if _within(config, *state, "trusted_hash") == f"sha256:{hashlib.sha256(text.encode()).hexdigest()}":
                return _within(config, *state, "enabled") is not False
        return False


def _within(table: object, *keys: str) -> object:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


INSTALLER = Codex
