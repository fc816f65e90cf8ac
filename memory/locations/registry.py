"""The projects seen so far: who had a slug first, and where each kept its memories."""

import os
import re
from pathlib import Path

from ...policies.checkout.repository import git_folders, read_small
from ...settings import places
from ..state.database import Database
from ..state.moves import portable

_SCHEMA = """
CREATE TABLE IF NOT EXISTS slugs (slug TEXT PRIMARY KEY, root BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS folders (
    root BLOB NOT NULL, folder BLOB NOT NULL, inode TEXT NOT NULL, origin TEXT NOT NULL, PRIMARY KEY (root, folder));
"""


class Projects(Database):
    def __init__(self) -> None:
        super().__init__(_SCHEMA, "projects.db")

    def claim(self, slug: str, root: Path) -> Path:
        """The project that had this slug first."""
        self._database.execute("INSERT OR IGNORE INTO slugs VALUES (?, ?)", (slug, bytes(root)))
        return _path(self._database.execute("SELECT root FROM slugs WHERE slug = ?", (slug,)).fetchone()[0])

    def visit(self, root: Path, folder: Path) -> list[Path]:
        """Note where a project keeps its memories, and return the other folders that hold some of them.

        A project is taken for one that has vanished if it is the same directory on the disk, or has the same remote.
        """
        status = root.stat()
        row = (bytes(root), _stored(places.real(folder)), f"{status.st_dev}:{status.st_ino}", _origin(root))
        rows = self._database.execute(
            "SELECT * FROM folders WHERE root = ? OR inode = ? OR (origin = ? AND origin != '')", (row[0], *row[2:])
        ).fetchall()
        if row not in rows:
            self._database.execute("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?)", row)
        ours = {old for old_root, old, *_ in rows if old_root == row[0] or not os.path.isdir(old_root)} - {row[1]}
        return sorted(filter(_has_memories, map(_path, ours)))

    def kept_in(self, parent: Path) -> list[tuple[Path, Path]]:
        """The projects that still exist, each with its folder of memories below `parent`."""
        rows = [(_path(root), _path(folder)) for root, folder, *_ in self._database.execute("SELECT * FROM folders")]
        return [
            (root, folder)
            for root, folder in rows
            if folder.parent == parent and root.is_dir() and _has_memories(folder)
        ]

    def roots(self) -> list[Path]:
        """The projects that still exist."""
        return [_path(root) for (root,) in self._database.execute("SELECT root FROM folders") if os.path.isdir(root)]

    def stranded(self) -> list[Path]:
        """Folders with memories whose projects have all vanished."""
        rows = self._database.execute("SELECT root, folder FROM folders").fetchall()
        in_use = {folder for root, folder in rows if os.path.isdir(root)}
        return sorted(filter(_has_memories, {_path(folder) for _, folder in rows if folder not in in_use}))

    def vanished(self, folder: Path) -> list[Path]:
        """The projects that kept their memories in this folder, and are gone."""
        rows = self._database.execute("SELECT root FROM folders WHERE folder = ?", (_stored(folder),))
        return [_path(root) for (root,) in rows if not os.path.isdir(root)]

    def dismiss(self, root: Path, folder: Path) -> None:
        """Stop offering a folder to this project."""
        for (other,) in self._database.execute(
            "SELECT root FROM folders WHERE folder = ?", (_stored(folder),)
        ).fetchall():
            if other == bytes(root) or not os.path.isdir(other):
                self._database.execute("DELETE FROM folders WHERE root = ? AND folder = ?", (other, _stored(folder)))

    def brought(self, source: Path, target: Path) -> None:
        """Stop offering `source` to the projects that keep their memories in `target`."""
        self._database.execute(
            "DELETE FROM folders WHERE folder = ? AND root IN (SELECT root FROM folders WHERE folder = ?)",
            (_stored(source), _stored(target)),
        )


def _origin(root: Path) -> str:
    """The first remote's address, without the user and password that it may hold."""
    config = "".join(read_small(folder / "config") for folder in git_folders(root)[-1:])
    found = re.search(r"(?m)^[ \t]*url\s*=\s*(?:\S*@)?(\S+)", config)
    return found[1] if found else ""


def _has_memories(folder: Path) -> bool:
    return any(folder.glob("*.[mM][dD]"))


def _stored(folder: Path) -> bytes:
    """A folder inside our home, or the user's, is found again after that has moved."""
    name, users = portable(folder), places.real("~")
    return bytes("~" / name.relative_to(users) if name.is_relative_to(users) else name)


def _path(stored: bytes) -> Path:
    path = Path(os.fsdecode(stored))
    return places.real(path) if path.is_relative_to("~") else places.home() / path
