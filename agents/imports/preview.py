"""An import in two steps: the person sees what it would change, and confirms exactly that."""

import hashlib
from pathlib import Path

from ...settings.errors import InputError
from ..workspace import Workspace
from .imported import Imported
from .importing import import_memories


def preview(workspace: Workspace, everything: bool, named: tuple[str, Path] | None) -> tuple[list[Imported], str]:
    """A dry run, and the digest of all that it would change."""
    imported = import_memories(workspace, everything, True, named)
    effect = [(one.source, one.target, one.counts, one.run.changes) for one in imported]
    return imported, hashlib.sha256(ascii(effect).encode()).hexdigest()[:16]


def confirm(workspace: Workspace, everything: bool, named: tuple[str, Path] | None, digest: str) -> list[Imported]:
    if preview(workspace, everything, named)[1] != digest:
        raise InputError("page.stale_preview")
    return import_memories(workspace, everything, False, named)
