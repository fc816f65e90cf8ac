"""What is known of words before any memory is read. It is copied into the index, where a hook finds it quickly."""

import sqlite3
import tomllib
from pathlib import Path

from .words import stems_of


def copy_into(database: sqlite3.Connection) -> None:
    lists = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
    shared = tomllib.loads((Path(__file__).parents[1] / "meaning/data/vocabulary.toml").read_text(encoding="utf-8"))
    listed = [("general", shared["general"]), ("everyday", shared["common"]), *lists["classes"].items()]
    stems = stems_of(" ".join([*(words for _, words in listed), *lists["kin"]]).split())
    classes = {stems[word]: name for name, words in listed for word in words.split()}
    kin: dict[str, set[str]] = {}
    for group in lists["kin"]:
        wanted, _, examples = ({stems[word] for word in side.split()} for side in group.partition("<"))
        for stem in wanted | examples:
            kin.setdefault(stem, set()).update(wanted - {stem})
    rows = [(stem, classes.get(stem, ""), " ".join(sorted(kin.get(stem, ())))) for stem in classes | kin]
    database.executemany("INSERT INTO lexicon VALUES (?, ?, ?)", rows)
    database.executemany("INSERT INTO grammar VALUES (?)", [(word,) for word in set(lists["grammar"].split())])
