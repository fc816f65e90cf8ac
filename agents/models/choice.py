"""Which model and driver a run uses."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from ...settings import places
from ...settings.errors import InputError
from ...settings.hosts import HOSTS, NO_HOST
from ...settings.schema import Settings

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
