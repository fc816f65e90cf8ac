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
    memory, closed = scope.memory, fixed.get("policy.read_project") is False
    if not scope.is_kept and (closed or fixed.get("policy.deny_read")):
        chosen = fixed.get("memory.directory")
        if chosen and not memory.is_relative_to(places.real(chosen)):
            raise InputError("policy.memory_fixed", folder=memory, fixed=chosen)
        overlaps = any(memory.is_relative_to(p) or p.is_relative_to(memory) for p in (scope.project, scope.checkout))
        if closed and overlaps and not chosen:
            raise InputError("policy.memory_in_project", folder=memory)
    for top, folders, files in os.walk(memory) if settings.deny_read else ():
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(top, name) for name in files if name.lower().endswith(".md") and not name.startswith(".")):
            if scope.is_denied(path, is_folder=False):
                raise InputError("policy.memory_denied", path=path)
