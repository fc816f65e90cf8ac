"""Pi: an extension."""

from pathlib import Path

from ...memory.run import Change
from ...settings.foreign import read_json
from .base import Installer
from .plugin import hook_in, plugin
from .skill import skill


class Pi(Installer):
    @property
    def file(self) -> Path:
        return self.home / "extensions" / "dreamward.js"

    def changes(self, hook: Path | None) -> list[Change]:
        return [skill(self.home, bool(hook)), plugin(self.file, self.name, hook)]

    def hook(self) -> Path | None:
        return hook_in(self.file)

    def provider(self) -> str:
        theirs = read_json(self.home / "settings.json")
        return "/".join(str(theirs[key]) for key in ("defaultProvider", "defaultModel") if key in theirs)


INSTALLER = Pi
