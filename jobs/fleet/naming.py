"""An agent's model as it travels to a worker: a name for the same API, and a digest of its endpoint."""

import hashlib
from contextlib import suppress
from functools import lru_cache

from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel

from ...agents.models.identity import unwrapped
from ...agents.models.named import build_model
from ...settings.errors import DreamwardError
from ...settings.schema import Settings
from ..users.homes import Homes, Lender

NAMELESS = "?"
"""For a model that no worker can make. It travels too, so that the user's earlier model is not used in its place."""


def label_of(model: Model) -> tuple[str, bool]:
    """And whether, as far as this process can tell, a worker with the same environment would reach that model."""
    model = unwrapped(model)
    if isinstance(model, FallbackModel):
        return label_of(model.models[0])
    if not (name := _name_of(model)):
        return NAMELESS, False
    endpoint = usual = _digest(model)
    with suppress(DreamwardError):  # only the workers need have a key in their environment
        usual = _endpoint_of(name, Settings())
    return f"{name} {endpoint}", endpoint == usual


def lender(homes: Homes, key: str) -> Lender:
    """On the worker. It raises unless the name leads, here, to the endpoint that served the user."""
    return lambda: _name_in(homes.served_by(key), homes.settings)


def _name_in(label: str, settings: Settings) -> str | None:
    if not label:
        return None
    name, _, endpoint = label.rpartition(" ")
    if not name:
        raise DreamwardError("fleet.nameless_model")
    if _endpoint_of(name, settings) != endpoint:
        raise DreamwardError("fleet.other_endpoint", model=name)
    return name


def _name_of(model: Model) -> str:
    """A model's own id does not say which of its provider's APIs it speaks."""
    if isinstance(model, WrapperModel) or (provider := model.provider) is None:
        return ""
    for api in ("", "-chat", "-responses", "-interactions"):
        name = f"{model.system}{api}:{model.model_name}"
        with suppress(Exception):  # each provider has errors of its own for a name that is not its
            made = infer_model(name, lambda _: provider)
            if isinstance(model, type(made)) or isinstance(made, type(model)):
                return name
    return ""


@lru_cache(256)
def _endpoint_of(name: str, settings: Settings) -> str:
    return _digest(build_model(name, settings))


def _digest(model: Model) -> str:
    """A URL may hold a password."""
    return hashlib.sha256(ascii((model.base_url or "").rstrip("/")).encode()).hexdigest()[:16]
