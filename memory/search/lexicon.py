"""What is known of words before any memory is read. It is copied into the index, where a hook finds it quickly."""

import tomllib
from pathlib import Path

from .words import runs, stems_of


def rows() -> list[tuple[str, str, str]]:
    """Each listed stem, its class, and the stems that are akin to it."""
    lists = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
    stems = stems_of(runs(" ".join([*lists["classes"].values(), *lists["kin"]])))
    classes = {stems[word]: name for name, words in reversed(lists["classes"].items()) for word in runs(words)}
    kin: dict[str, set[str]] = {}
    for group in lists["kin"]:
        members = {stems[word] for word in runs(group)}
        for stem in members:
            kin.setdefault(stem, set()).update(members - {stem})
    return [(stem, classes.get(stem, ""), " ".join(sorted(kin.get(stem, ())))) for stem in classes | kin]
