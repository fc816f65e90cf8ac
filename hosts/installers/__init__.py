"""Putting our part into a host's settings, and taking it out again. A host's module here offers its `INSTALLER`."""

from contextlib import suppress
from importlib import import_module

from ...settings.errors import InputError
from ...settings.hosts import HOSTS
from .base import Installer

INSTALLERS: dict[str, Installer] = {
    name: import_module(host.module_in(__package__)).INSTALLER(host) for name, host in HOSTS.items()
}


def faults_of_installed() -> list[str]:
    faults = []
    for installer in INSTALLERS.values():
        with suppress(InputError):  # `doctor` names a file that cannot be parsed
            if installer.hook():
                faults += installer.faults()
    return faults
