"""Codex loads one AGENTS.md from each folder of the checkout down to the working one."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ...memory.locations.project import main_root
from ...settings import places
from ...settings.errors import InputError
from ...settings.foreign import read_toml
from ...settings.hosts import HOSTS
from ..places import OVERRIDE
from . import Launch, Native, first_in_each

MOST_BYTES = 32_768
"""It cuts a project's files off here, so one that passes it is not taken for loaded."""
_NAMES = (OVERRIDE, "AGENTS.md")


def loaded(launch: Launch) -> Native:
    home = places.home_of(HOSTS["codex"])
    config: dict[str, Any] = {}
    with suppress(InputError):
        config = read_toml(home / "config.toml")
    names, room, trust = list(_NAMES), MOST_BYTES, None
    with suppress(AttributeError, TypeError, ValueError):  # a setting of the wrong type
        names += map(str, config.get("project_doc_fallback_filenames", ()))
        room = int(config.get("project_doc_max_bytes", room))
        trust = _trust_in([*reversed(launch.inside), main_root(launch.checkout)], config)
    files = first_in_each([home], _NAMES)
    for file in first_in_each(launch.inside, names):
        room -= file.stat().st_size
        if room >= 0:
            files.append(file)
    return Native(files, skills=launch.skill_folders(home, ".codex"), distrusts=trust == "untrusted")


def _trust_in(folders: list[Path], config: dict[str, Any]) -> object:
    """That of the first folder for which the person has chosen."""
    levels = (config.get("projects", {}).get(str(folder), {}).get("trust_level") for folder in folders)
    return next(filter(None, levels), None)
