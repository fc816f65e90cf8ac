"""DSH loads AGENTS.md, CLAUDE.md and their local twins, from the checkout down to each file that it touches."""

import os

from ...settings import places
from ...settings.hosts import HOSTS
from . import Launch, Native

MOST_BYTES = 65_536
_NAMES = ("AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")


def loaded(launch: Launch) -> Native:
    home = places.home_of(HOSTS["dsh"])
    files = [home / "AGENTS.md", *(folder / name for folder in (*launch.inside, *launch.touched) for name in _NAMES)]
    whole = [file for file in files if os.path.isfile(file) and file.stat().st_size <= MOST_BYTES]
    return Native(whole, skills=launch.skill_folders(home, ".dsh"))
