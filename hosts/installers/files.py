"""Reading and changing a host's files. A link stays a link, a file keeps its mode, and a late edit is not lost."""

import os
import shutil
import tempfile
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ...memory.run import Change
from ...settings import places
from ...settings.errors import DreamwardError, InputError
from ...settings.hosts import HOSTS
from ...settings.layers import read_text

MARK = "Written by `dreamward install`, and removed by `dreamward uninstall`."


def exact_text(file: Path) -> str | None:
    """With its byte order mark and line ends."""
    read_text(file)  # it names what is wrong with the file
    return file.read_bytes().decode() if file.exists() else None


def is_ours(file: Path) -> bool:
    with suppress(OSError):
        return file.is_file() and MARK.encode() in file.read_bytes()
    return False


def is_foreign(file: Path) -> bool:
    return os.path.lexists(file) and not is_ours(file)


def own_file(file: Path, text: str | None) -> Change:
    """A whole file of ours. One that somebody else wrote is neither replaced nor removed."""
    if is_foreign(file) and text is not None:
        raise InputError("install.in_the_way", file=file)
    return Change(str(file), exact_text(file) if is_ours(file) else None, text)


def apply(changes: list[Change]) -> None:
    """All or nothing."""
    for change in changes:
        if exact_text(Path(change.path)) != change.before:
            raise DreamwardError("install.changed_meanwhile", file=change.path)
    for count, change in enumerate(changes):
        try:
            _put(Path(change.path), change.after)
        except OSError as error:
            for done in reversed(changes[:count]):
                _put(Path(done.path), done.before)
            raise DreamwardError("install.unwritable", file=change.path, cause=error.strerror) from None


def _put(file: Path, text: str | None) -> None:
    if text is None:
        file.unlink()
        homes = [places.home_of(host) for host in HOSTS.values()]
        with suppress(OSError):
            for folder in takewhile(lambda folder: folder not in homes, file.parents):
                folder.rmdir()  # only if it is empty
        return
    file = places.real(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".dreamward-") as scratch:
        new = Path(scratch, file.name)
        new.touch(0o600)  # the host may come to keep a key in it
        new.write_bytes(text.encode())
        if file.exists():
            shutil.copymode(file, new)
        os.replace(new, file)
