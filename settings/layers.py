"""Reading the settings files, and whom each is trusted for.

The user's file may set anything. The administrator's fixes a setting or, where it can be narrowed, bounds it.
A repository's can only narrow.
"""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from . import places
from .errors import InputError
from .files import MOST_BYTES, UnfitError, decoded, load_toml, read_bytes
from .messages import say
from .schema import FIELDS, OPTIONS, Settings, option

_COMMAND_RULES = Path(__file__).parent.parent / "policies" / "shell"


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    origins: dict[str, Path]
    """For each key that is not at its default, the file that decided it."""
    notes: tuple[str, ...]
    fixed: dict[str, Any] = field(default_factory=dict)
    """What the administrator's file says."""


def load_settings(repository: Path | None = None, given: Mapping[str, Any] | None = None) -> Loaded:
    """`given` is an application's own layer, which takes the place of the user's file."""
    stack = _Stack()
    for key, value in (read_layer(places.user_settings()) if given is None else given).items():
        stack.decide(key, value, places.user_settings())
    fixed = stack.bind(places.admin_settings())
    notes = stack.narrow(repository / places.REPOSITORY_SETTINGS) if repository else []
    for pattern in stack.values["policy.deny_read"]:
        if pattern.startswith(("!", "#", "~/")):
            notes.append(say("policy.idle_pattern", pattern=pattern))
    settings = Settings(**{FIELDS[key]: value for key, value in stack.values.items()})
    return Loaded(settings, stack.origins, tuple(notes), fixed)


class _Stack:
    """The values so far, as one file after another is laid over the defaults."""

    def __init__(self) -> None:
        self.values = {key: entry.default for key, entry in OPTIONS.items()}
        self.origins: dict[str, Path] = {}

    def decide(self, key: str, value: object, file: Path) -> None:
        self.values[key], self.origins[key] = value, file

    def bind(self, file: Path) -> dict[str, Any]:
        """By the administrator's file. Returns what that fixes."""
        fixed = read_layer(file)
        if "memory.share_with_claude_code" in fixed:  # or a user's exceptions would undo it
            fixed.setdefault("memory.shared_projects", ())
            fixed.setdefault("memory.unshared_projects", ())
        for key, value in fixed.items():
            narrow = OPTIONS[key].narrow
            if narrow is None or key not in self.origins:
                self.decide(key, value, file)
            elif (stricter := narrow(self.values[key], value)) != self.values[key]:
                self.decide(key, stricter, file)
        return fixed

    def narrow(self, file: Path) -> list[str]:
        """By a repository's file. Returns a note for each key that it has no say in."""
        if file.is_symlink() or (file.exists() and not file.is_file()):
            raise InputError("settings.not_a_file", file=file)
        notes = []
        for key, value in read_layer(file).items():
            narrow = OPTIONS[key].narrow
            if narrow and (stricter := narrow(self.values[key], value)) != self.values[key]:
                self.decide(key, stricter, file)
            elif value != self.values[key] and not (narrow and isinstance(value, tuple)):
                notes.append(say("settings.repository_cannot", key=key, file=file))
        return notes


def read_layer(file: Path) -> dict[str, Any]:
    return as_layer(_parse(file), file)


def as_layer(table: Mapping[str, Any], where: object) -> dict[str, Any]:
    return {key: accept(key, value, where) for key, value in _flatten(table)}


def accept(key: str, value: object, where: object) -> Any:
    """The value as `Settings` holds it. A misspelt program would deny nothing, so it is an error too."""
    accepted = option(key, where).accept(value, where)
    for name in accepted if key == "policy.deny_programs" else ():
        if name not in _programs():
            close = difflib.get_close_matches(name.lower(), _programs(), n=1, cutoff=0)[0]
            raise InputError("policy.unknown_program", name=name, where=where, close=close)
    return accepted


@cache
def _programs() -> list[str]:
    """What `policy.deny_programs` can name. The policy's code lies in a higher room, so its rules are read as data."""
    tables = [load_toml(read_text(_COMMAND_RULES / name)) for name in ("programs.toml", "git.toml")]
    return ["git", *(name for table in tables for name in table["programs"])]


def configured_language() -> str:
    """The language alone, read leniently, so that an error about the settings can be given in it."""
    for file in (places.admin_settings(), places.user_settings()):
        try:
            if (code := _parse(file).get("language")) in OPTIONS["language"].choices:
                return str(code)
        except InputError:
            continue
    return "auto"


def read_text(file: Path) -> str:
    """A settings file's text, which is empty if there is no such file."""
    # Claude Code keeps the history of every project in its state file.
    most = 64 << 20 if file == places.claude_state() else 1 << 20 if file.suffix == ".toml" else MOST_BYTES
    try:
        return decoded(read_bytes(file, most)).removeprefix("\ufeff")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnfitError as error:
        raise InputError("files.unfit", file=file, problem=error) from None
    except OSError as error:
        raise InputError("settings.unreadable", file=file, cause=error.strerror) from None


def _parse(file: Path) -> dict[str, Any]:
    try:
        return load_toml(read_text(file))
    except UnfitError as error:
        raise InputError("files.unfit", file=file, problem=error) from None
    except ValueError as error:
        raise InputError("settings.not_toml", file=file, cause=error) from None


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping) and f"{prefix}{name}" not in OPTIONS and prefix.count(".") < 4:
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
