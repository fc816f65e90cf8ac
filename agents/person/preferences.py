"""The person's change of settings, from the command line or the page."""

from collections.abc import Mapping
from pathlib import Path

from ...settings.edit import set_options
from ...settings.schema import option
from ..models.choice import Request, choose
from ..workspace import Project


def change_settings(folder: str | Path, texts: Mapping[str, str]) -> None:
    """All of them or none. A model must be one that the helpers may use in the project at `folder`.

    The settings are loaded only for that, so that a faulty one can still be replaced.
    """
    for key, text in texts.items():
        if option(key, "config set").is_model and text:
            choose(Request(text), Project.at(folder).settings)
    set_options(texts)
