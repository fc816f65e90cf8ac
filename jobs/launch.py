"""Starting a worker that outlives the host. The hook imports this, so it imports nothing that takes time."""

import os
import sys

from ..settings.hosts import HOSTS
from .spool import drop

_OF_THE_HOST = ("DREAMWARD_MODEL", "DREAMWARD_SHELL", *(host.home_variable for host in HOSTS.values()))
_NO_WINDOW, _OWN_GROUP, _OUT_OF_THE_JOB = 0x08000000, 0x00000200, 0x01000000


def announce(cwd: str, event: dict[str, object]) -> None:
    """Leave an event in the spool, and see to it that a worker finds it."""
    environment = {name: os.environ[name] for name in _OF_THE_HOST if name in os.environ}
    if drop(cwd, event | {"environment": environment}):
        start_worker(cwd)


def start_worker(cwd: str) -> None:
    # Without -P, a folder named `dreamward` in the project would be imported in our place.
    command = [sys.executable, "-P", "-m", "dreamward.jobs.worker", cwd]
    if sys.platform == "linux" and hasattr(os, "posix_spawn"):
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        try:
            os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet, setsid=True)
        except NotImplementedError:  # a Python that was built for old systems too, as conda's is, has no `setsid` here
            _open_process(command, 0)
    elif sys.platform == "win32":
        try:
            _open_process(command, _NO_WINDOW | _OWN_GROUP | _OUT_OF_THE_JOB)
        except PermissionError:  # the host's job object lets nobody leave
            _open_process(command, _NO_WINDOW | _OWN_GROUP)
    else:
        _open_process(command, 0)


def _open_process(command: list[str], flags: int) -> None:
    from subprocess import DEVNULL, Popen

    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True, creationflags=flags)
