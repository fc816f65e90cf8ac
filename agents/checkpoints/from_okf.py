"""Importing an OKF vault: this project's entries and profile, and the sources, which belong to no project."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ...memory.bring import Tally
from ...memory.draft import Draft
from ...memory.folder import read_folder
from ...memory.format.naming import add_entry
from ...memory.okf.entries import check_texts, entries_in
from ...memory.okf.entry import FOLDERS, Entry
from ...memory.okf.vault import DATABASE, rows_of
from ...memory.state.receipts import Arrivals
from ...policies.secrets.filter import redact
from ...policies.verdict import Denied
from ...policies.writes import is_blank
from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ..imports.imported import Imported, import_into
from ..workspace import Workspace

ORIGIN = "imported_from"


def import_okf(workspace: Workspace, source: Path, dry_run: bool) -> list[Imported]:
    """`source` is the vault's root, or one project's folder in it."""
    vault, named = _vault_of(source)
    folder, ours = read_folder(vault), workspace.project.name
    entries, unread = entries_in(folder.files, "", is_vault=True), dict(folder.problems)
    changed = {path: datetime.fromtimestamp(max(time, 0), UTC).isoformat() for path, time in folder.modified.items()}
    entries = [replace(entry, time=entry.time or changed[entry.path]) for entry in entries]
    try:
        entries = _with_rows(entries, rows_of(vault))
    except DreamwardError as error:
        unread[DATABASE] = str(error)
    projects = sorted({entry.project for entry in entries} - {""})
    theirs = named or _which(ours, projects, vault)
    left = [entry for entry in entries if entry.project not in ("", theirs)]

    def fill(draft: Draft) -> Tally:
        tally, notes = Tally(), draft.run.notes
        for path, problem in unread.items():
            if f"{path}/".startswith((f"projects/{theirs}/", "raw/", f"{DATABASE}/")) or path == "projects":
                tally.refused.append(path)
                notes.append(redact(problem))
        arrivals = Arrivals(draft, workspace.memory.ledger, "okf")
        _copy(draft, [entry for entry in entries if entry.project in ("", theirs)], ours, tally, arrivals)
        if theirs.casefold() != ours.casefold():
            notes.append(say("checkpoints.other_name", theirs=theirs, ours=ours))
        if left:
            names = ", ".join(name for name in projects if name != theirs)
            notes.append(say("checkpoints.other_projects", count=len(left), projects=names))
        return tally

    return [import_into(workspace.memory, source, fill, dry_run)]


def _vault_of(source: Path) -> tuple[Path, str]:
    """The root, and the project that the path names."""
    if any((source / name).exists() for name in ("projects", "raw", DATABASE)):
        return source, ""
    for parent in source.parents:
        if parent.name == "projects" and any((source / name).exists() for name in (*FOLDERS, "index.md")):
            return parent.parent, source.relative_to(parent).as_posix()
    raise InputError("checkpoints.no_vault", folder=source)


def _which(ours: str, projects: list[str], vault: Path) -> str:
    """A vault of one project is taken to be this one's."""
    matches = [name for name in projects if name == ours] or [n for n in projects if n.casefold() == ours.casefold()]
    if matches or len(projects) < 2:
        return (matches or projects or [ours])[0]
    folder = vault / "projects" / "NAME"
    raise InputError("checkpoints.which_project", project=ours, projects=", ".join(projects), folder=folder)


def _with_rows(entries: list[Entry], rows: list[Entry]) -> list[Entry]:
    """A row whose file is gone was deleted by the person. Only a profile never had one."""
    tags = {row.identity: row.tags for row in rows if row.kind not in ("profile", "source")}
    profiles = [replace(row, path=f"{DATABASE}: {row.project}") for row in rows if row.kind == "profile"]
    files = [replace(one, tags=tuple(dict.fromkeys((*one.tags, *tags.get(one.identity, ()))))) for one in entries]
    return [*files, *profiles]


def _copy(draft: Draft, entries: Sequence[Entry], project: str, tally: Tally, arrivals: Arrivals) -> None:
    """Nothing that is here is overwritten, and nothing that was removed here comes back."""
    here = [one for one in entries_in(draft.files, project, bool(draft.vault_project)) if one.is_typed]
    by_origin = {(one.more.get(ORIGIN), one.time): one for one in here}
    by_identity = {one.identity: one for one in here}
    for entry in sorted(entries, key=lambda entry: entry.time):
        twin = by_origin.get((entry.path, entry.time)) or by_identity.get(entry.identity)
        key = (*entry.identity, entry.content.lower())
        is_here = twin.content.lower() == entry.content.lower() if twin else arrivals.came_before(*key)
        if is_here:
            tally.identical.append(entry.path)
            arrivals.add(*key)
        elif twin:
            tally.conflicting.append(entry.path)
            draft.run.notes.append(redact(say("checkpoints.changed_since", path=entry.path, ours=twin.path)))
        else:
            try:
                if is_blank(entry.content + entry.title + entry.description):
                    raise Denied("checkpoints.empty")
                check_texts(entry)
                add_entry(draft, replace(entry, more={**entry.more, ORIGIN: entry.path}), project)
                tally.copied.append(entry.path)
                arrivals.add(*key)
            except Denied as denial:
                tally.refused.append(entry.path)
                draft.run.notes.append(say("location.not_brought", path=_named(entry), why=denial))


def _named(entry: Entry) -> str:
    """A file's name is made from the first line, so it may hold the secret in a form that is not recognised."""
    is_safe = redact(entry.content).startswith(entry.content[:50]) and redact(entry.title) == entry.title
    return redact(entry.path) if is_safe else f"{entry.path.rpartition('/')[0] or DATABASE}/… ({entry.time})"
