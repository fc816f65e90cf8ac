"""Reading the hosts' own settings files. One that is missing is empty, and one that is broken names itself."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import InputError
from .layers import read_text
from .messages import say


def read_json(file: Path) -> dict[str, Any]:
    return _mapping(file, lambda text: json.loads(text, object_pairs_hook=_once_each))


def read_toml(file: Path) -> dict[str, Any]:
    return _mapping(file, tomllib.loads)


def read_yaml(file: Path) -> dict[str, Any]:
    import yaml

    try:
        return _mapping(file, lambda text: yaml.safe_load(text) or {})
    except yaml.YAMLError as error:  # its own text would quote the line, which may hold a key
        raise broken(file, getattr(error, "problem", "YAML")) from None


def broken(file: Path, cause: object) -> InputError:
    return InputError("settings.foreign_broken", file=file, cause=cause)


def _mapping(file: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        value = parse(text) if (text := read_text(file)).strip() else {}
    except (ValueError, RecursionError) as error:
        raise broken(file, error) from None
    if not isinstance(value, dict):
        raise broken(file, say("settings.foreign_shape"))
    return value


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would lose the first of two equal keys."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(say("settings.foreign_twice", key=key))
        found[key] = value
    return found
