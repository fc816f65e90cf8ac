"""Registering `dreamward mcp` in a host's settings. An entry that the person has added to keeps their keys."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from ...memory.run import Change
from ...settings.errors import InputError
from ...settings.foreign import broken, read_toml
from ...settings.messages import say
from . import json_text
from .files import exact_text
from .json_file import JsonFile

NAME = "dreamward"
_PASSED_ON = ("DREAMWARD_HOME", "DREAMWARD_DISABLE", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR")
"""Codex starts a server with hardly any of its environment."""


def server_in_json(settings: Path, hook: Path | None) -> Change:
    file = JsonFile(settings, "mcpServers")
    present = _ours(file.table.get(NAME), file.file, hook)
    if hook and not present:
        file.note_what_is_there()
        file.add(NAME, {"type": "stdio", "command": _program(hook), "args": ["mcp"]})
    elif hook and present["command"] != _program(hook):
        file.text = json_text.replaced(file.text, [file.key, NAME, "command"], _program(hook))
    elif present and not hook:
        file.remove([file.key, NAME], [file.key])
    return file.change()


def server_in_toml(file: Path, hook: Path | None) -> Change:
    before, servers = exact_text(file), read_toml(file).get("mcp_servers", {})
    if not isinstance(servers, dict):
        raise broken(file, say("settings.foreign_shape"))
    present, text = _ours(servers.get(NAME), file, hook), before or ""
    if present.get("command") == (hook and _program(hook)):
        return Change(str(file), before, before)
    newline = "\r\n" if "\r\n" in text else "\n"
    old = _table(present["command"], newline) if present else ""
    new = _table(_program(hook), newline) if hook else ""
    if hook and not present:
        after = text + newline * (before is not None) + new
    else:
        after = text.replace(old, new) if new else text.replace(newline + old, "").replace(old, "")
    wanted = {name: entry for name, entry in servers.items() if name != NAME}
    wanted |= {NAME: (present or _entry("")) | {"command": _program(hook)}} if hook else {}
    if not _holds(after, read_toml(file), wanted):
        after = _by_structure(text, wanted.get(NAME))
    was_only_ours = text == old and not hook and not file.is_symlink()
    return Change(str(file), before, None if was_only_ours else after)


def _holds(text: str, before: dict[str, Any], servers: dict[str, Any]) -> bool:
    try:
        return {"mcp_servers": {}} | tomllib.loads(text.removeprefix("\ufeff")) == before | {"mcp_servers": servers}
    except tomllib.TOMLDecodeError:
        return False


def _by_structure(text: str, entry: dict[str, Any] | None) -> str:
    """For an inline table of servers, or an entry of ours that was edited since."""
    document: Any = tomlkit.parse(text.removeprefix("\ufeff"))
    if entry is None:
        del document["mcp_servers"][NAME]
    elif NAME in document["mcp_servers"]:
        document["mcp_servers"][NAME]["command"] = entry["command"]
    else:
        document["mcp_servers"][NAME] = entry
    return "\ufeff" * text.startswith("\ufeff") + tomlkit.dumps(document)


def _entry(program: str) -> dict[str, Any]:
    return {"command": program, "args": ["mcp"], "env_vars": list(_PASSED_ON)}


def _table(program: str, newline: str) -> str:
    return tomlkit.dumps({"mcp_servers": {NAME: _entry(program)}}).replace("\n", newline)


def _program(hook: Path) -> str:
    return str(hook.with_stem(NAME))


def _ours(entry: object, file: Path, hook: Path | None) -> dict[str, Any]:
    if isinstance(entry, dict) and Path(str(entry.get("command"))).stem == NAME:
        return entry
    if entry is not None and hook:
        raise InputError("install.server_in_the_way", file=file)
    return {}
