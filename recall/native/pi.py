"""Pi loads one instruction file from each folder down to the working one."""

from ...settings import places
from ...settings.hosts import HOSTS
from ..places import OVERRIDE
from . import Launch, Native, first_in_each


def loaded(launch: Launch) -> Native:
    home = places.home_of(HOSTS["pi"])
    files = first_in_each([home, *launch.above], [OVERRIDE, "AGENTS.md", "CLAUDE.md"])
    return Native(files, skills=launch.skill_folders(home, ".pi"))
