"""DSH: a plugin, and an entry for it in the list of patches that every profile applies."""

from pathlib import Path

from ...agents.logins.dsh import route
from ...memory.run import Change
from ...settings.errors import InputError
from .base import Installer
from .files import exact_text
from .plugin import hook_in, plugin
from .skill import skill


class Dsh(Installer):
    @property
    def file(self) -> Path:
        return self.home / "dreamward.mjs"

    @property
    def patches(self) -> Path:
        return self.home / "cordis.patch.yml"

    def changes(self, hook: Path | None) -> list[Change]:
        from .patch_list import patched  # the hook should not have to import a YAML parser

        before = exact_text(self.patches)
        after = patched(self.patches, before, self.file.as_uri() if hook else None)
        files = [skill(self.home, bool(hook)), plugin(self.file, self.name, hook)]
        return [*files, Change(str(self.patches), before, after)]

    def hook(self) -> Path | None:
        if not self.file.exists() and self.file.as_uri() in (exact_text(self.patches) or ""):
            raise InputError("install.plugin_gone", file=self.file)
        return hook_in(self.file)

    def provider(self) -> str:
        return route().model


INSTALLER = Dsh
