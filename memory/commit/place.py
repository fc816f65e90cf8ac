"""An open directory of the memory folder, on which no link can redirect an operation.

Each folder on the way is opened relative to the one before and never through a link, so a swap between a check and
its use changes nothing. Windows has no such calls: there each part of the path is checked just before it is used.
"""

import ctypes
import errno
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...policies.writes import is_link

_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_BY_DESCRIPTOR = os.open in os.supports_dir_fd and hasattr(os, "O_DIRECTORY")
_RENAME, _NO_REPLACE, _EXCHANGE = ("renameatx_np", 4, 2) if sys.platform == "darwin" else ("renameat2", 1, 2)
_rename = getattr(ctypes.CDLL(None, use_errno=True), _RENAME, None) if _BY_DESCRIPTOR else None


@dataclass(frozen=True)
class Place:
    path: Path
    fd: int | None

    def at(self, name: str) -> str:
        return name if self.fd is not None else str(self.path / name)

    def names(self) -> list[str]:
        return os.listdir(self.path if self.fd is None else self.fd)

    def status(self, name: str) -> os.stat_result:
        return os.stat(self.at(name), dir_fd=self.fd, follow_symlinks=False)

    def read(self, name: str, just_seen: os.stat_result | None = None, most: int = 0) -> bytes | None:
        """A plain file's bytes, or None if there is no such name. Anything but a plain file raises `LinkError`.

        With `most`, only the file's start is read.
        """
        try:
            _require_plain(just_seen or self.status(name), name)
            file = os.open(self.at(name), os.O_RDONLY | _NO_FOLLOW, dir_fd=self.fd)
        except FileNotFoundError:
            return None
        try:
            _require_plain(os.fstat(file), name)
            return os.read(file, most) if most else b"".join(iter(lambda: os.read(file, 1 << 16), b""))
        finally:
            os.close(file)

    def create(self, name: str, data: bytes, mode: int | None = None) -> None:
        """Write a new file through to the disk. Without a mode it is as private as its folder."""
        folder_mode = os.stat(self.path if self.fd is None else self.fd).st_mode & 0o666
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _NO_FOLLOW
        with open(os.open(self.at(name), flags, folder_mode if mode is None else 0o600, dir_fd=self.fd), "wb") as file:
            file.write(data)
            file.flush()
            if mode is not None and os.chmod in os.supports_fd:
                os.chmod(file.fileno(), mode)
            os.fsync(file.fileno())

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.at(name), dir_fd=self.fd)

    def remove_folder(self, name: str) -> None:
        os.rmdir(self.at(name), dir_fd=self.fd)

    def move(self, source: str, target: str) -> None:
        """Rename, or raise FileExistsError."""
        if not self._rename(source, target, _NO_REPLACE):
            if target in self.names():
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
            os.rename(self.at(source), self.at(target), src_dir_fd=self.fd, dst_dir_fd=self.fd)

    def exchange(self, spare: str, target: str) -> None:
        """Put `spare` in the place of `target` in one step, and leave what was there under the name `spare`."""
        if not self._rename(spare, target, _EXCHANGE):
            self.remove(copy := f"{spare}.copy")
            data = self.read(target) or b""
            try:  # a second name also catches what is written into the old file from now on
                os.link(self.at(target), self.at(copy), src_dir_fd=self.fd, dst_dir_fd=self.fd)
            except OSError:
                self.create(copy, data, stat.S_IMODE(self.status(target).st_mode))
            os.replace(self.at(spare), self.at(target), src_dir_fd=self.fd, dst_dir_fd=self.fd)
            os.replace(self.at(copy), self.at(spare), src_dir_fd=self.fd, dst_dir_fd=self.fd)

    def flush(self) -> None:
        if self.fd is not None:
            with suppress(OSError):  # some file systems cannot sync a directory
                os.fsync(self.fd)

    def _rename(self, source: str, target: str, flag: int) -> bool:
        """False where the system or the file system has no such rename."""
        if _rename is None or self.fd is None:
            return False
        if _rename(self.fd, os.fsencode(source), self.fd, os.fsencode(target), flag) == 0:
            return True
        if (code := ctypes.get_errno()) in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
            return False
        raise OSError(code, os.strerror(code), target)


class LinkError(OSError):
    """A link, or something else that is no plain file, stands where a memory should."""

    def __init__(self, name: str) -> None:
        super().__init__(errno.ELOOP, os.strerror(errno.ELOOP), name)


@contextmanager
def place_of(folder: Path, parts: Sequence[str] = (), create: bool = False) -> Iterator[Place]:
    """Open the directory `parts` below the real `folder`, making it if asked."""
    with ExitStack() as stack:
        place = Place(folder.parent, None)
        if create:
            folder.parent.mkdir(parents=True, exist_ok=True)
        for depth, part in enumerate((folder.name, *parts)):
            if create:
                with suppress(FileExistsError):
                    os.mkdir(place.at(part), 0o777 if depth else 0o700, dir_fd=place.fd)
            if is_link(place.status(part)):
                raise LinkError(part)
            fd = None
            if _BY_DESCRIPTOR:
                fd = os.open(place.at(part), os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | _NO_FOLLOW, dir_fd=place.fd)
                stack.callback(os.close, fd)
            place = Place(place.path / part, fd)
        yield place


def _require_plain(status: os.stat_result, name: str) -> None:
    if is_link(status) or not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
        raise LinkError(name)
