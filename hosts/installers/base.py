"""What every installer answers."""

import os
from abc import ABC, abstractmethod
from pathlib import Path

from ...memory.run import Change
from ...settings import places
from ...settings.hosts import Host
from ...settings.messages import say


class Installer(ABC):
    def __init__(self, host: Host) -> None:
        self.host, self.name, self.program = host, host.name, host.program

    @property
    def home(self) -> Path:
        return places.home_of(self.host)

    @abstractmethod
    def changes(self, hook: Path | None) -> list[Change]:
        """How each file has to be for the host to call `hook`, or for it to call nothing of ours."""

    @abstractmethod
    def hook(self) -> Path | None:
        """The program that the host calls now."""

    def faults(self) -> list[str]:
        """Why the host would not reach it, each with the fix."""
        hook = self.hook()
        if hook and not os.access(hook, os.X_OK):
            return [say("install.hook_gone", hook=hook, host=self.name)]
        return self.obstacles()

    def obstacles(self) -> list[str]:
        """Those that lie in the host's own settings."""
        return []

    def parting(self) -> list[str]:
        """What is good to know before our part is taken out."""
        return []

    def advice(self, project: Path) -> list[str]:
        """What is good to know once it is installed."""
        return []

    def provider(self) -> str:
        """Whom the host's login pays, where its name does not say so."""
        return ""

    def hidden_by_ours(self, command: str, project: Path) -> Path | None:
        """The person's command of this name, if the host prefers our file to it."""
        return None

    def is_theirs(self, command: str, project: Path) -> bool:
        """Whether the person has a command of this name, which the hook must then leave alone."""
        return False
