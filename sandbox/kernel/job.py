"""One program to run, and all that it may touch."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO

ENVIRONMENT = {
    "LC_ALL": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
    "HOME": "/nonexistent",
    "PATH": "/nonexistent",
}


@dataclass(frozen=True)
class Job:
    argv: Sequence[str]
    cwd: Path
    reads: Sequence[Path] = ()
    """Files, or whole folders, whose content it may read."""
    lists: Sequence[Path] = ()
    """Folders that it may list."""
    environment: Mapping[str, str] = field(default_factory=dict)

    def start(self, stdin: IO[bytes] | None, launcher: Sequence[str] = ()) -> "Popen[bytes]":
        """Start it with a fresh environment, in a process group of its own. Only a `Wall` calls this."""
        zone = {"TZ": os.environ["TZ"]} if "TZ" in os.environ else {}
        return Popen(
            [*launcher, *self.argv],
            cwd=self.cwd,
            env={**ENVIRONMENT, **zone, **self.environment},
            stdin=stdin or DEVNULL,
            stdout=PIPE,
            stderr=PIPE,
            start_new_session=True,
        )


@dataclass(frozen=True)
class Wall:
    name: str
    spawn: Callable[[Job, IO[bytes] | None], "Popen[bytes]"]
