"""What the person saves or removes by their own command. That command is the approval, so nothing is held."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from ...memory.bring import bring
from ...memory.draft import Draft
from ...memory.external import forgetting
from ...memory.forgetting.forget import forget_text, is_named_for, without
from ...memory.forgetting.matching import containing
from ...memory.forgetting.purge import purge
from ...memory.format.naming import add_memory
from ...memory.format.statements import identity, sentences, statements_of
from ...memory.format.topic import set_field
from ...memory.history import readings_of
from ...memory.locations.registry import Projects
from ...memory.run import Run
from ...memory.store import Memory, has_history
from ...policies.verdict import Denied
from ...policies.writes import check_text, kind_of
from ...settings import places
from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..lasting.dates import absolute_dates
from ..lasting.pick import find_lasting
from ..pauses import Pauses
from ..workspace import Workspace


def remember(memory: Memory, text: str, kind: str | None = None, pinned: bool = False) -> Run:
    if not text.strip():
        raise InputError("person.no_text", command="remember")

    def save(draft: Draft) -> None:
        check_text("remember.md", "", text)
        statement = absolute_dates(text.strip(), date.today())
        wanted = set(map(identity, sentences(statement)))
        for path, old in draft.topics().items():
            if wanted and wanted <= set(map(identity, statements_of(path, old))):
                draft.run.reason = say("person.known", path=path)
                break
        else:
            guessed = [finding.type for finding in find_lasting(Turn("", f"Remember this: {text}"))]
            path = add_memory(draft, statement, kind or next(iter(guessed), "project"))
        if pinned:
            draft.write(path, set_field(draft.files[path], "pinned", True))
        draft.cite(path, text.strip())

    return as_person(memory, "remember", save)


def forget(memory: Memory, target: str, purging: bool = False, dry_run: bool = False) -> Run:
    """`target` is a memory's path or, failing that, text. With `purging`, nothing of it is left to undo."""
    if not target.strip():
        raise InputError("person.no_text", command="forget")
    paths = _named_by(memory, target)
    matches = containing("" if paths else target)

    def remove(draft: Draft) -> None:
        for path in paths & set(draft.files):
            if kind_of(path) == "index":
                raise Denied("person.index", path=path)
            draft.delete(path, say("person.forgotten"))
        forget_text(draft, matches, purging)
        draft.run.reason = "" if draft.changes() or draft.run.notes else say("person.no_match")

    def is_there() -> bool:
        files = memory.snapshot().files
        return any(
            path in paths or without(path, text, matches) != text or is_named_for(path, text, matches)
            for path, text in files.items()
        )

    with forgetting(memory), memory.locked():
        if purging and not is_there() and not purge(memory, paths, matches, dry_run=True):
            purge(memory, paths, matches, dry_run)  # the search index may still hold what was deleted by hand
            raise InputError("person.nothing_to_purge")
        if _is_file_name(target) and (paths or " " not in target.strip()) and not purging and not is_there():
            raise InputError("memory.unknown_file", file=target, folder=memory.folder)
        run = as_person(memory, "forget", remove, dry_run)
        if purging and run.status != "failed":
            deleted = {change.path for change in run.changes if change.after is None}
            count = purge(memory, paths | deleted, matches, dry_run=dry_run)
            run.reason = say("person.would_purge" if dry_run else "person.purged", count=count)
    return run


def would_forget(memory: Memory, text: str) -> Draft:
    """What forgetting this text would change. Unlike a dry run, it leaves nothing in the history."""
    draft = memory.draft(Run("forget", by_person=True))
    if text.strip() and not _named_by(memory, text):
        with suppress(Denied):  # `forget` records and explains it
            forget_text(draft, containing(text), False)
    return draft


def _named_by(memory: Memory, target: str) -> set[str]:
    """The file that is meant, which may be left only in the history. With none, the target is text."""
    readings = list(readings_of(memory, target)) if _is_file_name(target) else []
    known = [path for path in readings if (memory.folder / path).is_file()]
    known += [path for path in readings if memory.ledger.has_copy_of(path)]
    return set(known[:1])


def _is_file_name(target: str) -> bool:
    return target.lower().endswith(".md")


def bring_along(workspace: Workspace, source: Path | None, dry_run: bool = False) -> Run:
    """Copy the memories of a folder that was named, or of those that the project left behind.

    A folder that no project uses any more brings its history. So does one that is gone.
    """
    sources = [places.real(source)] if source else workspace.location.left_behind
    if not sources:
        raise InputError("location.nothing_to_bring")
    with Projects() as projects:
        abandoned = {*workspace.location.left_behind, *projects.stranded()}
    if source and not sources[0].is_dir():
        if not has_history(sources[0]):
            raise InputError("location.not_a_folder", path=source)
        abandoned.add(sources[0])

    def copy(draft: Draft) -> None:
        for folder in sources:
            bring(draft, folder)
        draft.run.reason = say("location.brought", folder=", ".join(map(str, sources))) if draft.changes() else ""

    run = as_person(workspace.memory, "bring", copy, dry_run)
    if run.status in ("committed", "unchanged"):
        for folder in abandoned.intersection(sources) - {workspace.memory.folder}:
            _inherit(workspace, folder)
        dismiss(workspace, sources)
    return run


def _inherit(workspace: Workspace, folder: Path) -> None:
    workspace.memory.inherit(folder)
    with Projects() as projects, Pauses() as pauses:
        for old_root in projects.vanished(folder):
            pauses.carry(old_root, workspace.project.root)


def dismiss(workspace: Workspace, folders: list[Path]) -> None:
    with Projects() as projects:
        for folder in folders:
            projects.dismiss(workspace.project.root, folder)


def as_person(memory: Memory, command: str, fill: Callable[[Draft], None], dry_run: bool = False) -> Run:
    with memory.locked(), memory.running(Run(command, by_person=True)) as run:
        draft = memory.draft(run)
        try:
            fill(draft)
        except Denied as denial:
            run.denied.append({"tool": command, "rule": denial.verdict.rule, "reason": str(denial)})
            raise DreamwardError("person.denied", why=denial) from None
        memory.commit(draft, dry_run)
    return run
