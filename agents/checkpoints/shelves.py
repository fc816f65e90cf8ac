"""Where entries go, and where they are looked for: the vault if one is set, and the project's own memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from ...memory.okf.entries import entries_in
from ...memory.okf.entry import Entry
from ...memory.okf.vault import DATABASE, VOCABULARY, rows_of, vocabulary_of
from ...memory.store import Memory
from ..scopes import locate_scope
from ..workspace import Workspace, workspace_at


@dataclass(frozen=True)
class Shelves:
    own: Workspace
    target: Workspace
    """Where new entries go. Without a vault it is `own`."""

    @cached_property
    def project(self) -> str:
        return self.own.project.name

    @property
    def memories(self) -> list[Memory]:
        return list(dict.fromkeys((self.target.memory, self.own.memory)))

    def entries_of(self, memory: Memory) -> list[Entry]:
        return entries_in(memory.snapshot().files, self.project, bool(memory.vault_project))

    def is_ours(self, entry: Entry) -> bool:
        return entry.project.casefold() == self.project.casefold()

    def stored_profile(self, project: str) -> Entry | None:
        """One that the vault's own server keeps in its database."""
        rows = rows_of(self.target.memory.folder) if self._may_read(DATABASE) else []
        wanted = Entry("profile", project, "").identity
        return next((replace(row, path=DATABASE) for row in reversed(rows) if row.identity == wanted), None)

    @cached_property
    def vocabulary(self) -> dict[str, list[str]]:
        return vocabulary_of(self.target.memory.folder) if self._may_read(VOCABULARY) else {}

    def held_paths(self) -> set[str]:
        """A new entry keeps clear of them, or the run that waits could no longer be approved."""
        return {change.path for run in self.target.memory.ledger.with_status("held") for change in run.changes}

    def _may_read(self, name: str) -> bool:
        memory = self.target.memory
        scope = self.own.project.scope(memory.folder)
        return bool(memory.vault_project) and not scope.is_denied(memory.folder / name, is_folder=False)


@contextmanager
def shelves_of(workspace: Workspace) -> Iterator[Shelves]:
    project = workspace.project
    vault = locate_scope(project, "vault") if project.settings.vault and not workspace.memory.vault_project else None
    if not vault:
        yield Shelves(workspace, workspace)
        return
    with workspace_at(project, vault) as target:
        yield Shelves(workspace, target)


def check_open_to_models(shelves: Shelves) -> None:
    for memory in shelves.memories:
        shelves.own.project.scope(memory.folder)
