"""Reading the settings files, and whom each is trusted for.

The user's file may set anything. The administrator's fixes a setting or, where it can be narrowed, bounds it.
A repository's can only narrow.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import places
from .errors import InputError
from .messages import say
from .schema import FIELDS, OPTIONS, Settings, option


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    origins: dict[str, Path]
    """For each key that is not at its default, the file that decided it."""
    notes: tuple[str, ...]


def load_settings(repository: Path | None = None) -> Loaded:
    values = {key: entry.default for key, entry in OPTIONS.items()}
    origins: dict[str, Path] = {}
    notes = []

    def decide(key: str, value: object, file: Path) -> None:
        values[key], origins[key] = value, file

    for key, value in read_layer(places.user_settings()).items():
        decide(key, value, places.user_settings())
    for key, value in read_layer(places.admin_settings()).items():
        narrow = OPTIONS[key].narrow
        if narrow is None or key not in origins:
            decide(key, value, places.admin_settings())
        elif (stricter := narrow(values[key], value)) != values[key]:
            decide(key, stricter, places.admin_settings())
    if repository:
        file = repository / places.REPOSITORY_SETTINGS
        if file.is_symlink() or (file.exists() and not file.is_file()):
            raise InputError("settings.not_a_file", file=file)
        for key, value in read_layer(file).items():
            narrow = OPTIONS[key].narrow
            if narrow and (stricter := narrow(values[key], value)) != values[key]:
                decide(key, stricter, file)
            elif value != values[key] and not (narrow and isinstance(value, tuple)):
                notes.append(say("settings.repository_cannot", key=key, file=file))
    return Loaded(Settings(**{FIELDS[key]: value for key, value in values.items()}), origins, tuple(notes))


def read_layer(file: Path) -> dict[str, Any]:
    return {key: option(key, file).accept(value, file) for key, value in _flatten(_parse(file))}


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
    try:
        return file.read_bytes().decode("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError:
        raise InputError("settings.not_utf8", file=file) from None
    except OSError as error:
        raise InputError("settings.unreadable", file=file, cause=error.strerror) from None


def _parse(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError("settings.not_toml", file=file, cause=error) from None


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and prefix + name not in OPTIONS:
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
