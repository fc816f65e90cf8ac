"""From a model's name to a pydantic-ai model."""

import os
import re
from typing import Any
from urllib.parse import urlsplit

from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from ...policies.secrets.filter import redact
from ...settings.errors import DreamwardError, InputError
from ...settings.hosts import HOSTS, NO_HOST
from ...settings.schema import Settings
from ..logins import login_model
from .failures import cause_of, endpoint_of
from .replies import bound_reads
from .shapes import members_of

OLLAMA = "http://localhost:11434/v1"


def check_known(name: str) -> None:
    provider, _, model = name.partition(":")
    try:
        if not model.strip():
            raise ValueError(name)
        infer_provider_class(provider)
    except ImportError as error:
        extra = re.search(r"pydantic-ai-slim\[([\w-]+)\]", str(error))  # several providers share one
        raise InputError("model.not_installed", provider=provider, extra=extra[1] if extra else provider) from None
    except (ValueError, UserError):
        logins = ", ".join(host for host, facts in HOSTS.items() if facts.login)
        raise InputError("model.unknown", model=redact(name), logins=logins) from None


def build_model(name: str, settings: Settings) -> Model:
    host = HOSTS.get(name.partition(":")[0], NO_HOST)
    model = login_model(host, name) if host.login else _of_provider(name)
    if client := getattr(model, "client", None):
        client.max_retries = 0  # the meter tries again, so that each try counts against the cap
        bound_reads(client)
    return at_allowed_endpoint(model, settings)


def at_allowed_endpoint(model: Model, settings: Settings) -> Model:
    for one in members_of(model):
        if not any(_is_under(one.base_url or "", allowed) for allowed in settings.allowed_endpoints):
            allowed = ", ".join(settings.allowed_endpoints)
            raise DreamwardError("model.endpoint_not_allowed", endpoint=endpoint_of(one), allowed=allowed)
    return model


def _of_provider(name: str) -> Model:
    try:
        return infer_model(name, _provider)
    except Exception as error:  # each provider's client has an error of its own for a missing key
        variable = re.search(r"\b[A-Z][A-Z_]+_(?:KEY|TOKEN|URL|ENDPOINT)\b", str(error))
        if variable:
            raise DreamwardError("model.no_key", model=name, variable=variable[0]) from None
        raise DreamwardError("model.not_set_up", model=name, cause=cause_of(error)) from None


def _provider(name: str) -> Provider[Any]:
    if name == "ollama" and not os.environ.get("OLLAMA_BASE_URL"):
        from pydantic_ai.providers.ollama import OllamaProvider

        return OllamaProvider(base_url=OLLAMA)
    return infer_provider(name)


def _is_under(url: str, allowed: str) -> bool:
    """By parts, so that `https://api.example.com.evil.test` is not under `https://api.example.com`."""
    mine, theirs = urlsplit(url), urlsplit(allowed)
    same_server = (mine.scheme, mine.netloc.lower()) == (theirs.scheme, theirs.netloc.lower())
    return allowed == "*" or (
        same_server and f"{mine.path}/".startswith(theirs.path.rstrip("/") + "/") and ".." not in mine.path
    )
