"""What an OKF vault holds besides its entries. All of it belongs to the vault's own tools, and is only read."""

import json
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from ...settings import places
from ...settings.errors import DreamwardError, InputError
from ...settings.foreign import read_json
from .entry import Entry

DATABASE = "memory.db"
VOCABULARY = "tag-vocabulary.json"
_ROWS = "SELECT entry_type, project, content, tags, updated_at FROM entries ORDER BY updated_at"


def is_vault(folder: Path, configured: str) -> bool:
    has_marks = any(os.path.exists(folder / name) for name in (DATABASE, "type-registry.yaml"))
    return (has_marks and os.path.isdir(folder / "projects")) or bool(configured and places.real(configured) == folder)


def rows_of(vault: Path) -> list[Entry]:
    """The database's entries. Profiles live only there, and so do the tags of an entry that was stored twice.

    A copy is read, since SQLite cannot see what is still in the write-ahead log without making files beside it.
    """
    if not _is_plain(vault / DATABASE):
        return []
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for name in filter(lambda name: _is_plain(vault / name), (DATABASE, f"{DATABASE}-wal")):
                shutil.copyfile(vault / name, Path(scratch, name))
            with closing(sqlite3.connect(Path(scratch, DATABASE))) as database:
                is_empty = not database.execute("SELECT 1 FROM sqlite_master").fetchall()
                rows = [] if is_empty else [list(map(str, row)) for row in database.execute(_ROWS)]
    except (OSError, sqlite3.Error) as error:
        raise DreamwardError("checkpoints.bad_database", file=vault / DATABASE, cause=error) from None
    return [Entry(kind, key, text.strip(), tags=_listed(tags), time=time) for kind, key, text, tags, time in rows]


def vocabulary_of(vault: Path) -> dict[str, list[str]]:
    """Each tag with its aliases. Without a usable file, tags stay as they are given."""
    with suppress(InputError, AttributeError, KeyError, TypeError):
        tags = read_json(vault / VOCABULARY)["canonical"] if _is_plain(vault / VOCABULARY) else {}
        return {name: list(map(str, about.get("aliases") or ())) for name, about in tags.items()}
    return {}


def canonical(tags: Iterable[str], vocabulary: Mapping[str, list[str]]) -> tuple[str, ...]:
    names = {_kebab(alias): _kebab(name) for name, aliases in vocabulary.items() for alias in aliases}
    names |= {name: name for name in map(_kebab, vocabulary)}
    return tuple(dict.fromkeys(filter(None, (names.get(tag, tag) for tag in map(_kebab, tags)))))


def _kebab(tag: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", tag.lower().replace("c++", "cpp").replace("c#", "csharp")))


def _listed(tags: str) -> tuple[str, ...]:
    with suppress(ValueError, TypeError):
        return tuple(map(str, json.loads(tags)))
    return ()


def _is_plain(file: Path) -> bool:
    return os.path.isfile(file) and not os.path.islink(file)
