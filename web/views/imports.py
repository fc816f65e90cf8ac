"""Importing another program's memories: a preview, then its confirmation."""

import os
from pathlib import Path

from ...agents.imports import preview as import_preview
from ...agents.imports.importing import KINDS
from ...agents.imports.whole import as_one_run
from ...jobs.reports.overview import MAIN
from ...settings.errors import InputError
from ...settings.messages import say
from ..visit import Page, Visit


def form(visit: Visit) -> Page:
    return Page("import", {"kinds": KINDS, "imported": None}, 409 if visit.form else 200)


def preview(visit: Visit) -> Page:
    imported, digest = import_preview.preview(visit.workspace, bool(visit["all"]), _named(visit))
    return Page("import", {"kinds": KINDS, "imported": imported, "digest": digest})


def confirm(visit: Visit) -> str:
    imported = import_preview.confirm(visit.workspace, bool(visit["all"]), _named(visit), visit["digest"])
    keys = {scope.memory.folder: key for key, scope in visit.scopes.items()}
    for one in (one for one in imported if one.run.status != "skipped"):
        done = say("imports.counts", source=one.source, target=one.target, **one.counts)
        if one.target in keys or one.run.status != "committed":
            visit.tell_of(one.run, done, keys.get(one.target, ""))
        else:
            visit.tell(done)
    if sum(one.run.status == "committed" for one in imported) > 1:
        visit.tell_of(as_one_run(visit.workspace.memory, imported), say("page.imported_together"), MAIN)
    return visit.link("memories")


def _named(visit: Visit) -> tuple[str, Path] | None:
    """Only Claude Code's folder is found without a path."""
    if path := visit["source"].strip().replace("\0", "?"):
        return visit["kind"], visit.workspace.project.start / os.path.expanduser(path)
    if visit["kind"] != "claude-code":
        raise InputError("page.no_source")
    return None
