"""Which model and driver a run uses, and whether it runs at all."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from ...settings import places
from ...settings.environment import is_disabled
from ...settings.errors import InputError
from ...settings.hosts import HOSTS, NO_HOST
from ...settings.messages import say
from ...settings.schema import Settings
from ..pauses import Pauses

if TYPE_CHECKING:
    from pydantic_ai.models import Model

EMBEDDED = "embedded"


@dataclass(frozen=True)
class Request:
    """What the person asked for on the command line."""

    model: str | None = None
    driver: str | None = None
    dry_run: bool = False
    lent: "Model | None" = None
    """An application's own model, which `model` then only names."""


@dataclass(frozen=True)
class Choice:
    model: str
    driver: str
    lent: "Model | None" = None


def model_name(request: Request, settings: Settings, helpers_model: str = "") -> str:
    return request.model or places.variable("DREAMWARD_MODEL") or helpers_model or settings.model or EMBEDDED


def choose(request: Request, settings: Settings, helpers_model: str = "") -> Choice:
    model = model_name(request, settings, helpers_model)
    if model == EMBEDDED:
        if request.driver:
            raise InputError("model.driver_needs_model", driver=request.driver)
        return Choice(EMBEDDED, EMBEDDED)
    if not any(fnmatchcase(model, pattern) for pattern in settings.allowed_models):
        raise InputError("model.not_allowed", model=model, allowed=", ".join((EMBEDDED, *settings.allowed_models)))
    if request.lent:
        return Choice(model, request.driver or settings.driver, request.lent)
    host = HOSTS.get(model.partition(":")[0], NO_HOST)
    if host.login == "provider":
        return Choice(model, request.driver or settings.driver)
    if host.login == "program":
        if request.driver == "tools":
            raise InputError("model.no_tools", model=model)
        return Choice(model, request.driver or "proposals")
    from .named import check_known  # this imports pydantic-ai, which takes a second

    check_known(model)
    return Choice(model, request.driver or settings.driver)


def switched_off(enabled: bool = True, key: str = "") -> str:
    """Why no helper may run, or nothing."""
    if is_disabled() and not places.is_apart():
        return say("helper.disabled")
    return "" if enabled else say("helper.off", key=key)


def memory_off(settings: Settings) -> str:
    """Why no model may read the memory, or nothing."""
    return switched_off(settings.memory_enabled, "memory.enabled")


def writing_off(settings: Settings, switch: str = "memory.writing") -> str:
    """Why no model may write to it, or nothing. `switch` is the key of the helper's own setting."""
    return (
        memory_off(settings)
        or switched_off(settings.writing, "memory.writing")
        or switched_off(settings.get(switch), switch)
    )


def paused(root: Path, conversation: str = "") -> str:
    """Which pause is in force, or nothing."""
    with Pauses() as pauses:
        if pauses.is_paused(root):
            return say("helper.project_paused")
        return say("helper.conversation_paused") if pauses.is_paused(conversation) else ""
