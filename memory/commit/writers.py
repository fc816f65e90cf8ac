"""Whether another program has a file open for writing. What it has yet to write, no comparison of bytes can show."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from .place import Place

PATIENCE_SECONDS = 1.0
_REMOTE = ("nfs", "cifs", "smb")
"""These refuse a lease for reasons of their own."""


def is_left_alone(place: Place, name: str) -> bool:
    """Waits a moment for a writer to finish. Only Linux can tell; Windows does not rename an open file at all."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while _has_writer(place, name):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def _has_writer(place: Place, name: str) -> bool:
    if sys.platform == "linux" and place.fd is not None:
        import fcntl

        with suppress(OSError):
            file = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=place.fd)
            try:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal for a broken lease would end us
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            except BlockingIOError:
                device = os.fstat(file).st_dev
                mounts = Path("/proc/self/mountinfo").read_text("utf-8", "replace").splitlines()
                ours = (line for line in mounts if line.split()[2] == f"{os.major(device)}:{os.minor(device)}")
                return not any(line.partition(" - ")[2].startswith(_REMOTE) for line in ours)
            finally:
                os.close(file)
    return False
