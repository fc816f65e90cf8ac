"""Changing the user's settings file, with its comments and layout kept."""

import json
import os
import tempfile
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.exceptions import TOMLKitError

from . import places
from .errors import InputError
from .layers import accept, read_layer, read_text
from .schema import Option, option


def set_option(key: str, text: str) -> None:
    value = check_option(key, text)
    _store(key, list(value) if isinstance(value, tuple) else value)


def set_options(texts: Mapping[str, str]) -> None:
    """All of them or, if one is refused, none."""
    for key, text in texts.items():
        check_option(key, text)
    for key, text in texts.items():
        set_option(key, text)


def add_to_option(key: str, item: str) -> None:
    """For a list in the user's own file."""
    items = dict.fromkeys([*read_layer(places.user_settings()).get(key, ()), item])
    set_option(key, json.dumps(list(items), ensure_ascii=False))


def check_option(key: str, text: str) -> object:
    """The value that the text stands for, if the user may set it."""
    entry = option(key, "config set")
    value = accept(key, _typed(entry, text), "config set")
    if entry.is_path and key != "instructions.trusted":  # only that one may name files
        for path in value if isinstance(value, tuple) else (value,):
            if os.path.isfile(os.path.expanduser(path)):
                raise InputError("settings.not_a_folder", key=key, path=path)
    fixed = read_layer(places.admin_settings())
    if key in fixed and _oversteps(entry, value, fixed[key]):
        raise InputError("settings.fixed", key=key, file=places.admin_settings())
    return value


def _oversteps(entry: Option, value: object, fixed: object) -> bool:
    """A list of denials never does, as the administrator's are added to it."""
    if entry.narrow is None:
        return value != fixed
    return not isinstance(value, tuple) and entry.narrow(value, fixed) != value


def unset_option(key: str) -> None:
    """Remove a key. It need not be a known one, so that a misspelt key can be taken out."""
    if not _store(key, None):
        option(key, "config unset")


def _typed(entry: Option, text: str) -> object:
    """What a value means on the command line: text and comma-separated lists need no TOML quotes."""
    if isinstance(entry.default, str):
        return os.path.abspath(os.path.expanduser(text)) if entry.is_path and text else text
    if isinstance(entry.default, tuple) and not text.startswith("["):
        items = [item.strip() for item in text.split(",") if item.strip()]
        return [os.path.abspath(os.path.expanduser(item)) for item in items] if entry.is_path else items
    with suppress(TOMLKitError):
        return tomlkit.value(text.lower() if isinstance(entry.default, bool) else text).unwrap()
    return text


def _store(key: str, value: object) -> bool:
    """Set a key, or remove it if the value is None. Says whether it was there."""
    file = places.real(places.user_settings())
    with FileLock(places.private_folder("state") / "settings.lock"):
        try:
            document = tomlkit.parse(read_text(file).replace("\r\n", "\n"))
        except TOMLKitError as error:
            raise InputError("settings.not_toml", file=file, cause=error) from None
        *sections, name = key.split(".")
        table: Any = document
        for section in sections:
            table = table.get(section, {}) if value is None else table.setdefault(section, tomlkit.table())
            if not isinstance(table, dict):
                raise InputError("settings.unknown_key", key=section, where=file)
        existed = name in table
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value
        old, saved = file.read_bytes() if file.exists() else b"", tomlkit.dumps(document).encode()
        saved = saved.replace(b"\n", b"\r\n") if b"\r\n" in old else saved
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as new:
            new.write(BOM_UTF8 + saved if old.startswith(BOM_UTF8) else saved)
        os.replace(new.name, file)
    return existed
