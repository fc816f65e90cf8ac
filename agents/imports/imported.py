"""One run of an import, from whichever program."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...memory.bring import Tally
from ...memory.draft import Draft
from ...memory.format.index import Indexes, entry_for
from ...memory.format.links import same_name
from ...memory.format.topic import parse
from ...memory.run import Run
from ...memory.store import Memory
from ...settings.errors import InputError
from ...settings.messages import say


@dataclass(frozen=True)
class Imported:
    source: Path
    target: Path
    run: Run
    tally: Tally = field(default_factory=Tally)

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(paths) for name, paths in asdict(self.tally).items()}


def import_into(memory: Memory, source: Path, fill: Callable[[Draft], Tally], dry_run: bool) -> Imported:
    if source.is_relative_to(memory.folder) or memory.folder.is_relative_to(source):
        raise InputError("imports.nested", source=source, target=memory.folder)
    tally = Tally()
    with memory.locked(), memory.running(Run("import", by_person=True)) as run:
        tally = fill(draft := memory.draft(run))
        _list_newest_first(draft)
        run.reason = say("location.brought", folder=source) if draft.changes() else ""
        if not source.exists():
            run.notes.append(say("imports.no_folder"))
        memory.commit(draft, dry_run)
    return Imported(source, memory.folder, run, Tally() if run.status == "failed" else tally)


def _list_newest_first(draft: Draft) -> None:
    """So the lines that do not load, now or when the index has grown, are the oldest."""
    if draft.has_index and not draft.vault_project:
        indexes = Indexes(draft.files, draft.base.index)
        listed = indexes.listed()
        new = {
            p: parse(t) for p, t in draft.topics().items() if p not in draft.base.files and same_name(p) not in listed
        }
        paths = sorted(new, key=lambda path: new[path].get("created") or new[path].get("modified"), reverse=True)
        indexes.add([entry_for(path, draft.files[path]) for path in paths])
        draft.files |= indexes.edited()
