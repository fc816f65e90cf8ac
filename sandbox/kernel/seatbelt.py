"""The wall on macOS: a Seatbelt profile that starts from denying everything. It is used only if the probe passes."""

import os
from pathlib import Path
from subprocess import Popen
from typing import IO

from .job import Job, Wall

_BASE = """(version 1)
(deny default)
(allow process-fork sysctl-read file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/null") (literal "/dev/urandom") (literal "/private/etc/localtime"))
(allow file-write-data (literal "/dev/null"))
(allow file-read* file-map-executable
    (subpath "/usr/lib") (subpath "/usr/share") (subpath "/System/Library") (subpath "/System/Cryptexes")
    (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/private/var/db/dyld") (subpath "/private/var/db/timezone")
    (subpath "/opt/homebrew/Cellar") (subpath "/usr/local/Cellar"))
(allow process-exec file-read* file-map-executable (literal (param "PROGRAM")))
"""


def make_wall() -> Wall:
    def spawn(job: Job, stdin: IO[bytes] | None) -> "Popen[bytes]":
        return job.start(stdin, launcher(job))

    return Wall("Seatbelt", spawn)


def launcher(job: Job) -> list[str]:
    """Paths travel as parameters, so that no name can add a rule to the profile."""
    profile, parameters = _BASE, [f"PROGRAM={os.path.realpath(job.argv[0])}"]
    for number, path in enumerate(_fewest(job)):
        profile += f'(allow file-read* (subpath (param "READ{number}")))\n'
        parameters.append(f"READ{number}={path}")
    for number, path in enumerate(job.lists):
        profile += f'(allow file-read* (require-all (vnode-type DIRECTORY) (subpath (param "LIST{number}"))))\n'
        parameters.append(f"LIST{number}={path}")
    return ["/usr/bin/sandbox-exec", "-p", profile, *(f"-D{parameter}" for parameter in parameters), "--"]


def _fewest(job: Job) -> list[Path]:
    """A profile holds only so many rules. For a search of many files, the folders that it may list are granted."""
    if len(job.reads) <= 200:
        return list(job.reads)
    return [*job.lists, *(path for path in job.reads if not any(map(path.is_relative_to, job.lists)))]
