"""Which folders may be a helper's memory. It reads every Markdown file there, so the choice must not widen a limit."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..settings import places
from ..settings.errors import InputError
from ..settings.schema import Settings
from .reads import Scope


def check_memory_folder(scope: Scope, settings: Settings, fixed: Mapping[str, Any]) -> None:
    """`fixed` is what the administrator's file says."""
    if not scope.is_kept:
        _check_against_the_administrator(scope, fixed)
    if settings.deny_read:
        _check_that_nothing_is_denied(scope)


def _check_against_the_administrator(scope: Scope, fixed: Mapping[str, Any]) -> None:
    memory = scope.memory
    is_project_closed = fixed.get("policy.read_project") is False
    if not (is_project_closed or fixed.get("policy.deny_read")):
        return
    if chosen := fixed.get("memory.directory"):
        if not memory.is_relative_to(places.real(chosen)):
            raise InputError("policy.memory_fixed", folder=memory, fixed=chosen)
    elif is_project_closed:
        for folder in (scope.project, scope.checkout):
            if memory.is_relative_to(folder) or folder.is_relative_to(memory):
                raise InputError("policy.memory_in_project", folder=memory)


def _check_that_nothing_is_denied(scope: Scope) -> None:
    for top, folders, files in os.walk(scope.memory):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            is_memory = name.lower().endswith(".md") and not name.startswith(".")
            if is_memory and scope.is_denied(Path(top, name), is_folder=False):
                raise InputError("policy.memory_denied", path=Path(top, name))
