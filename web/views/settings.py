"""Every setting, and sharing with Claude Code."""

from ...agents.person import sharing
from ...agents.person.preferences import change_settings
from ...memory.masks import masked, unmasked
from ...settings import places
from ...settings.form import Field, as_typed, fields_of
from ...settings.messages import say
from ..visit import Page, Visit


def settings(visit: Visit) -> Page:
    sections: dict[str, list[Field]] = {}
    for field in fields_of(visit.workspace.project.loaded):
        sections.setdefault(field.option.key.rpartition(".")[0] or "general", []).append(field)
    files = {"file": places.user_settings(), "admin_file": places.admin_settings()}
    return Page("settings", {"sections": sections, "masked": masked, **files}, 400 if visit.form else 200)


def save(visit: Visit) -> None:
    """Only what was changed in the form, so that a change made elsewhere in the meantime stays."""
    texts = {}
    for field in fields_of(visit.workspace.project.loaded):
        key = field.option.key
        if (typed := visit.form.get(key)) is not None and typed != visit.form.get(f"was {key}"):
            texts[key] = as_typed(field.option, unmasked(typed, field.text))
    change_settings(visit.workspace.project.start, texts)
    visit.tell(say("page.settings_saved", keys=", ".join(texts)) if texts else say("page.settings_same"))


def share(visit: Visit) -> None:
    location = sharing.share(visit.workspace.project, bool(visit["on"]))
    visit.tell(say("imports.folder_is", folder=location.directory, why=location.why))
