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
    """It is edited as text, so that uninstalling restores every byte, unless the result would mean something else."""
    before, settings = exact_text(file), read_toml(file)
    servers = settings.get("mcp_servers", {})
    if not isinstance(servers, dict):
        raise broken(file, say("settings.foreign_shape"))
    present = _ours(servers.get(NAME), file, hook)
    old, new = present.get("command"), _program(hook) if hook else None
    if old == new:
        return Change(str(file), before, before)
    wanted = {name: entry for name, entry in servers.items() if name != NAME}
    if new:
        wanted[NAME] = (present or _entry(new)) | {"command": new}
    after = _by_text(before, old, new)
    if not _holds(after or "", settings, wanted):
        after = _by_structure(before or "", wanted.get(NAME))
    if after is None and file.is_symlink():
        after = ""
    return Change(str(file), before, after)


def _by_text(text: str | None, old: str | None, new: str | None) -> str | None:
    """With our table for the `new` program in place of that for the `old`. None if the file held only ours."""
    newline = "\r\n" if "\r\n" in (text or "") else "\n"
    old_table, new_table = (_table(program, newline) if program else "" for program in (old, new))
    if text is None:
        return new_table
    if not old:
        return text + newline + new_table
    if new:
        return text.replace(old_table, new_table)
    return None if text == old_table else text.replace(newline + old_table, "").replace(old_table, "")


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
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    return bom + tomlkit.dumps(document)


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
