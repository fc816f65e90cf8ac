"""Putting our part into a host's settings, and taking it out again. A new host is a module here."""

from contextlib import suppress

from ...settings.errors import InputError
from .base import Installer
from .claude_code import ClaudeCode
from .codex import Codex
from .dsh import Dsh
from .pi import Pi

INSTALLERS: dict[str, Installer] = {host.name: host for host in (ClaudeCode(), Codex(), Dsh(), Pi())}


def faults_of_installed() -> list[str]:
    faults = []
    for host in INSTALLERS.values():
        with suppress(InputError):  # `doctor` names a file that cannot be parsed
            faults += host.faults() if host.hook() else []
    return faults
