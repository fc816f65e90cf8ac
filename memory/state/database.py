"""Our own state is SQLite: owner-only, with a format version, and safe to share between processes."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from ...settings import places
from ...settings.errors import DreamwardError
from ...settings.messages import say

T = TypeVar("T")

FORMAT = 1
"""Of all stored data. docs/state.md says when it rises, and how a migration is added."""
BUSY_SECONDS = 60
_BUSY = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL")
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_NOLFS")


class DamagedError(DreamwardError):
    def __init__(self, file: Path, cause: object) -> None:
        kind = file.stem if file.stem in ("ledger", "jobs", "spend", "pauses", "projects") else "other"
        # After these words SQLite quotes the row, which may hold a secret.
        cause = str(cause).partition(" with text ")[0]
        super().__init__("faults.damaged", file=file, cause=cause, loss=say(f"faults.loss_{kind}"))


def state_folder(*path: str) -> Path:
    try:
        return places.private_folder("state", *path)
    except OSError as error:
        raise DreamwardError("memory.unwritable_state", folder=places.home(), cause=error.strerror) from None


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    """SQLite names neither the file nor a remedy, and a full disk must not be taken for damage."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(_BUSY):
            raise DreamwardError("faults.state_busy", file=file) from None
        if code.startswith(_UNWRITABLE):
            raise DreamwardError("faults.state_unwritable", file=file, cause=error) from None
        raise DamagedError(file, error) from None


class _Rows(list[Any]):
    """Read at once, so that no query stays open and keeps other processes from writing."""

    def fetchone(self) -> Any:
        return self[0] if self else None

    def fetchall(self) -> list[Any]:
        return self


class _Connection(sqlite3.Connection):
    """Any statement may be the first to meet a damaged page or a full disk."""

    def __init__(self, file: Path) -> None:
        self._file = file
        with _explained(file):
            super().__init__(file, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)

    def execute(self, statement: str, values: Any = (), /) -> _Rows:  # type: ignore[override]
        with _explained(self._file):
            return _Rows(super().execute(statement, values))

    def executemany(self, statement: str, rows: Any, /) -> sqlite3.Cursor:
        with _explained(self._file):
            return super().executemany(statement, rows)


class Database:
    """Deleted text is overwritten, and there is no write-ahead log for it to linger in."""

    def __init__(self, schema: str, *path: str) -> None:
        """`path` is below the state folder."""
        self.file = state_folder(*path[:-1]) / path[-1]
        try:
            # An existing file is left closed, as closing it would drop the locks of this process's other threads.
            with suppress(FileExistsError):
                os.close(os.open(self.file, os.O_CREAT | os.O_EXCL | os.O_RDONLY, 0o600))
        except OSError as error:
            raise DreamwardError("memory.unwritable_state", folder=places.home(), cause=error.strerror) from None
        self._database = _Connection(self.file)
        try:
            self._database.execute("PRAGMA secure_delete = ON")
            if self._format() == 0:
                with _explained(self.file):
                    self._database.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")
        except DreamwardError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._database.in_transaction:
            yield
            return
        try:
            self._database.execute("BEGIN IMMEDIATE")
            self._format()  # a newer release may have migrated it while a helper was thinking
            yield
            self._database.execute("COMMIT")
        finally:
            if self._database.in_transaction:
                self._database.execute("ROLLBACK")

    def _format(self) -> int:
        """0 for a new file. One that is newer than this release is refused before anything is written to it."""
        found: int = self._database.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise DreamwardError("memory.newer_state", file=self.file, found=found, known=FORMAT)
        return found

    def _decoded(self, kind: Callable[..., T], record: str) -> T:
        try:
            return kind(**json.loads(record))
        except (ValueError, TypeError, AttributeError) as error:
            raise DamagedError(self.file, type(error).__name__) from None
