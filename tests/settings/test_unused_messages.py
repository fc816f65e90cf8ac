"""No message or setting stays after its last use. A key that code puts together is known by its pieces."""

import re
import tomllib

import pytest

from dreamward.agents.helper import DEFINITIONS
from dreamward.settings.messages import CATALOGUE
from dreamward.settings.schema import FIELDS, OPTIONS
from support.world import ROOT

KEYS = {f"{file.stem}.{name}" for file in CATALOGUE.glob("*.toml") for name in tomllib.loads(file.read_text("utf-8"))}
SOURCE = "".join(
    file.read_text("utf-8")
    for room in (ROOT / ".dev/dreamward").iterdir()
    for file in room.rglob("*")
    if file.suffix in (".py", ".html", ".toml") and file.parent.name != "catalogue"
)
QUOTED = {text.replace("-", "_") for text in re.findall(r"""["'](?:--)?([\w.-]+)\??["']""", SOURCE)}
PIECES = QUOTED | set(re.findall(r"(?m)(?:def _?|^    (?=\w+: ))(\w+)", SOURCE))
"""Also the names of functions and fields."""
OPEN_SECTIONS = set(re.findall(r"""(?:f["'](?=\w+\.\{)|Tool\(\s*")(\w+)""", SOURCE))
"""Those in which the whole name is filled in."""


def is_used(key):
    section, _, name = key.partition(".")
    if section == "options":
        return name in {option.replace(".", "_") for option in OPTIONS}
    if section == "library" and name.startswith("for_"):  # in place of another entry
        return name.removeprefix("for_").replace("_", ".", 1) in KEYS
    if section == "page":
        name = re.sub("_(one|lead|next)$", "", name)
    if key in QUOTED or (section in OPEN_SECTIONS and name in PIECES):
        return True
    splits = [(name[: cut.start()], name[cut.end() :]) for cut in re.finditer("_", name)]
    return any(tail in PIECES and is_a_prefix(section, head) for head, tail in splits)


def is_a_prefix(section, head):
    if f"{section}.{head}_{{" in SOURCE:
        return True
    return section in OPEN_SECTIONS and (f"{head}_{{" in SOURCE or not QUOTED.isdisjoint((head, f"{head}_")))


def test_each_entry_is_used():
    assert sorted(key for key in KEYS if not is_used(key)) == []


def test_each_setting_is_read():
    """As a field, by its key, or in the `when` of a helper. The schema itself names each key once."""
    definitions = "".join(file.read_text("utf-8") for file in DEFINITIONS.glob("*.md"))
    fields = set(re.findall(r"settings\.(\w+)", SOURCE))
    unread = [key for key, name in FIELDS.items() if name not in fields and SOURCE.count(f'"{key}"') == 1]
    assert [key for key in unread if f"{key}:" not in definitions] == []


@pytest.mark.parametrize("key", [
    "jobs.no_memory",             # of a section whose keys are all written out
    "cli.status_forgotten",       # after a prefix
    "commands.sleep_well",
    "options.dream_max_groups",
    "library.for_jobs_gone",
])  # fmt: skip
def test_an_unused_entry_is_noticed(key):
    assert not is_used(key)
