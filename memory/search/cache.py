"""A SQLite file of derived data: owner-only, and begun afresh when it is damaged or of another version."""

import os
import sqlite3
from collections.abc import Callable

TYPE_CHECKING = False  # importing typing would cost the hook a third of an interpreter's start
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

PATIENCE = 10.0
"""How many seconds anything but a hook waits for a lock."""
FOLDER = "search"
"""Below a memory's state. All that search derives is in it."""


def connect(state: str | None, name: str, schema: str, version: int, wait: float) -> sqlite3.Connection:
    """Without a `state` the data lives in this process only. `wait` is how many seconds a lock is waited for."""
    file = ":memory:"
    if state is not None:
        os.makedirs(os.path.join(state, FOLDER), 0o700, exist_ok=True)
        file = os.path.join(state, FOLDER, name)
        try:  # an existing file is left closed, as closing it would drop the locks of this process's other threads
            os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileExistsError:
            if os.path.islink(file) or not os.path.isfile(file) or not os.access(file, os.R_OK | os.W_OK):
                raise sqlite3.DatabaseError("no plain file") from None
    database = sqlite3.connect(file, timeout=wait, isolation_level=None)
    try:
        database.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA synchronous = NORMAL;")
        found = database.execute("PRAGMA user_version").fetchone()[0]
        if found == 0:
            database.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;")
        elif found != version:
            raise sqlite3.DatabaseError("another version")
    except BaseException:
        database.close()
        raise
    return database


def writing(database: sqlite3.Connection) -> sqlite3.Connection:
    """For a `with`, which commits or rolls back."""
    database.execute("BEGIN IMMEDIATE")
    return database


def retried(state: str | None, name: str, work: "Callable[[str | None], Result]") -> "Result":
    """Do `work` with the file; if that fails, with a new one; and if that cannot be had, with no state at all."""
    for _ in range(2 if state else 0):
        try:
            return work(state)
        except (sqlite3.DatabaseError, OSError, UnicodeError) as error:
            if is_busy(error) or not _discard(str(state), name):
                break
    return work(None)


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def _discard(state: str, name: str) -> bool:
    try:
        for file in (os.path.join(state, FOLDER, name + ending) for ending in ("-journal", "")):
            if os.path.lexists(file):
                os.unlink(file)
    except OSError:
        return False
    return True
