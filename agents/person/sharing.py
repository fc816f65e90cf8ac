"""Switching one project between Claude Code's memory folder and a folder of its own."""

import json

from ...memory.locations.project import Location, roots_of
from ...settings import places
from ...settings.edit import check_option, set_option
from ...settings.errors import InputError
from ...settings.layers import read_layer
from ..workspace import Project

SHARED, UNSHARED = "memory.shared_projects", "memory.unshared_projects"


def share(project: Project, is_on: bool) -> Location:
    """The choice outlasts a change of the setting for all projects. No file moves: the old folder is offered."""
    settings = project.settings
    if settings.directory:
        raise InputError("imports.fixed_folder", folder=settings.directory)
    if project.loaded.fixed.get("memory.share_with_claude_code", is_on) != is_on:
        raise InputError("settings.fixed", key="memory.share_with_claude_code", file=places.admin_settings())
    project.locate()  # notes the folder that it has now
    users, changed = read_layer(places.user_settings()), {}
    for key in (SHARED, UNSHARED):
        listed = list(project.loaded.fixed.get(key, users.get(key, ())))
        wanted = [path for path in listed if project.root not in roots_of([path], settings)]
        if key == (SHARED if is_on else UNSHARED):
            wanted.append(str(project.root))
        if set(roots_of(wanted, settings)) != set(roots_of(listed, settings)):
            changed[key] = json.dumps(wanted, ensure_ascii=False)
            check_option(key, changed[key])  # both, before either is stored
    for key, value in changed.items():
        set_option(key, value)
    return Project.at(project.start).locate()
