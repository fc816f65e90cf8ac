"""`import`: copying another program's memories, as one run for each project."""

from collections.abc import Iterator
from pathlib import Path

from ...memory.bring import Tally, bring
from ...memory.draft import Draft
from ...memory.locations.project import own_folder, roots_of, slug
from ...memory.locations.registry import Projects
from ...memory.locations.stores import LIKE_OURS, Store, claude_codes_store, named_store, slug_at
from ...memory.run import Run
from ...memory.state.receipts import Arrivals
from ...memory.store import Memory
from ...settings import places
from ...settings.errors import InputError
from ...settings.messages import say
from ...settings.progress import counted
from ...settings.schema import Settings
from ..switches import memory_off
from ..workspace import Workspace
from .imported import Imported, import_into

MOST_NOTES = 12
OTHERS = ("pi", "okf", "mindspace")
"""The kinds whose files are not ours already."""
KINDS = (*LIKE_OURS, *OTHERS)


def import_report(workspace: Workspace, everything: bool, dry_run: bool) -> str:
    """The answer to `/memory-import`, a refusal included."""
    try:
        return report(import_memories(workspace, everything, dry_run), workspace.memory.folder, dry_run)
    except InputError as error:
        return str(error)


def import_memories(
    workspace: Workspace, everything: bool, dry_run: bool, named: tuple[str, Path] | None = None
) -> list[Imported]:
    """`named` is a kind of store and its folder. Without it, the source is Claude Code's."""
    project, settings, memory = workspace.project, workspace.settings, workspace.memory
    if reason := memory_off(settings):
        raise InputError("imports.off", reason=reason)
    if named and named[0] not in LIKE_OURS:
        return _translated(workspace, *named, everything, dry_run)
    if named:
        store = named_store(*named, project.start)
    else:
        store = claude_codes_store(project.start, project.checkout, settings)
    here = places.real(store.here)
    is_shared = here == memory.folder or (workspace.location.origin == "shared" and (everything or not named))
    if not everything:
        if is_shared:
            raise InputError("imports.shared", folder=memory.folder)
        return [_copy(here, memory, dry_run)]
    others = list(_others(workspace, store, dry_run))
    if not here.is_dir():
        return others
    return [_skipped(here) if is_shared else _copy(here, memory, dry_run), *others]


def report(imported: list[Imported], here: Path, dry_run: bool) -> str:
    """`here` is the folder for which `undo` needs no option."""
    lines = [say("imports.dry")] if dry_run else []
    for one in imported:
        if one.run.status in ("skipped", "failed"):
            lines.append(f"{one.source}: {one.run.reason}")
            continue
        lines.append(say("imports.counts", source=one.source, target=one.target, **one.counts))
        lines += [f"  {note}" for note in one.run.notes[:MOST_NOTES]]
        if (more := len(one.run.notes) - MOST_NOTES) > 0:
            lines.append(f"  {say('cli.more_notes', count=more)}")
        if one.run.status == "committed":
            option = "" if one.target == here else f' --memory-dir "{one.target}"'
            lines.append(f"  {say('cli.next_committed', run=one.run.id + option)}")
    return "\n".join(lines if imported else [say("imports.none")])


def _others(workspace: Workspace, store: Store, dry_run: bool) -> Iterator[Imported]:
    """A slug does not give the project's path back, but it names our folder too."""
    settings = workspace.settings
    if store.projects is None:
        raise InputError("imports.one_folder", folder=store.here)
    if settings.directory or workspace.location.origin in ("personal", "agent"):
        raise InputError("imports.one_target")
    if settings.share_with_claude_code and not any(settings.unshared_projects):
        raise InputError("imports.all_shared")
    shared, unshared = _slugs(settings.shared_projects, settings), _slugs(settings.unshared_projects, settings)
    for name, source in counted("copying", list(store.projects.items())):
        if name == slug_at(workspace.project.start):
            continue
        if name not in unshared and (settings.share_with_claude_code or name in shared):
            yield _skipped(source)
        else:
            with Memory(own_folder(name)) as memory:
                yield _copy(places.real(source), memory, dry_run)


def _slugs(paths: tuple[str, ...], settings: Settings) -> set[str]:
    return {slug(str(root)) for root in roots_of(paths, settings)}


def _skipped(source: Path) -> Imported:
    return Imported(source, source, Run("import", status="skipped", reason=say("imports.skipped")))


def _copy(source: Path, memory: Memory, dry_run: bool) -> Imported:
    def fill(draft: Draft) -> Tally:
        return bring(draft, source, Arrivals(draft, memory.ledger, "files"))

    imported = import_into(memory, source, fill, dry_run)
    if imported.run.status in ("committed", "unchanged"):
        with Projects() as projects:
            projects.brought(source, memory.folder)
    return imported


def _translated(workspace: Workspace, kind: str, path: Path, everything: bool, dry_run: bool) -> list[Imported]:
    if kind not in OTHERS:
        raise InputError("imports.unknown_kind", kind=kind, kinds=", ".join(KINDS))
    if not (source := places.real(path)).is_dir():
        raise InputError("location.not_a_folder", path=path)
    if everything:
        raise InputError("imports.not_all", kind=kind)
    # Imported only now, so that these groups cost nothing while they are off.
    from ..checkpoints.from_okf import import_okf
    from ..contexts.from_mindspace import import_mindspace
    from ..journal.from_pi import import_pi

    importers = {"pi": import_pi, "okf": import_okf, "mindspace": import_mindspace}
    return importers[kind](workspace, source, dry_run)
