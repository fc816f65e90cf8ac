"""A made-up host that reads a table of hooks like Claude Code's."""

from pathlib import Path

from ...memory.run import Change
from .base import Installer
from .hook_table import HookTable


class Acme(Installer):
    @property
    def table(self) -> HookTable:
        return HookTable(self.home / "hooks.json", self.host)

    def changes(self, hook: Path | None) -> list[Change]:
        return [self.table.change(hook)]

    def hook(self) -> Path | None:
        return self.table.hook()


INSTALLER = Acme
