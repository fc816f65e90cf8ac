"""From a model's name to a pydantic-ai model, and from a provider's failure to one line with its remedy."""

import os
import re
from typing import Any
from urllib.parse import urlsplit

import pydantic_ai
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from ..memory.statements import shorten
from ..policies.secrets import redact
from ..settings.errors import DreamwardError, InputError
from ..settings.schema import Settings

OLLAMA = "http://localhost:11434/v1"

pydantic_ai.BANNER_ENABLED = False
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")


def check_known(name: str) -> None:
    provider, _, model = name.partition(":")
    try:
        if not model.strip():
            raise ValueError(name)
        infer_provider_class(provider)
    except ImportError:
        raise InputError("model.not_installed", provider=provider) from None
    except (ValueError, UserError):
        raise InputError("model.unknown", model=redact(name)) from None


def build_model(name: str, settings: Settings) -> Model:
    try:
        model = infer_model(name, _provider)
    except Exception as error:  # each provider's client has an error of its own for a missing key
        variable = re.search(r"\b[A-Z][A-Z_]+_(?:KEY|TOKEN|URL|ENDPOINT)\b", str(error))
        if variable:
            raise DreamwardError("model.no_key", model=name, variable=variable[0]) from None
        raise DreamwardError("model.not_set_up", model=name, cause=cause_of(error)) from None
    if not any(_is_under(model.base_url or "", allowed) for allowed in settings.allowed_endpoints):
        raise DreamwardError(
            "model.endpoint_not_allowed", endpoint=_endpoint(model), allowed=", ".join(settings.allowed_endpoints)
        )
    return model


def explain(error: Exception, model: Model) -> DreamwardError:
    endpoint, cause = _endpoint(model), cause_of(error)
    if isinstance(error, ModelHTTPError):
        kinds = {401: "bad_key", 403: "bad_key", 404: "not_found", 402: "rate", 429: "rate"}
        kind = kinds.get(error.status_code, "server" if error.status_code >= 500 else "refused")
        body: Any = error.body
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
            body = inner
        return DreamwardError(f"model.{kind}", endpoint=endpoint, status=error.status_code, cause=cause_of(body or "-"))
    if isinstance(error, ModelAPIError):
        return DreamwardError("model.unreachable", endpoint=endpoint, cause=cause)
    return DreamwardError("model.bad_reply", endpoint=endpoint, cause=cause)


def cause_of(error: object) -> str:
    """An endpoint may echo the key that it was sent."""
    text = str(getattr(error, "message", error)) or type(error).__name__
    for name, value in os.environ.items():
        if name.endswith(("_KEY", "_TOKEN")) and len(value) >= 8:
            text = text.replace(value, f"${name}")
    return shorten(redact(text.encode(errors="replace").decode()), 200).rstrip(".")


def _provider(name: str) -> Provider[Any]:
    if name == "ollama" and not os.environ.get("OLLAMA_BASE_URL"):
        from pydantic_ai.providers.ollama import OllamaProvider

        return OllamaProvider(base_url=OLLAMA)
    return infer_provider(name)


def _endpoint(model: Model) -> str:
    parts = urlsplit(model.base_url or "")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else model.model_name


def _is_under(url: str, allowed: str) -> bool:
    """By parts, so that `https://api.example.com.evil.test` is not under `https://api.example.com`."""
    mine, theirs = urlsplit(url), urlsplit(allowed)
    same_server = (mine.scheme, mine.netloc.lower()) == (theirs.scheme, theirs.netloc.lower())
    return allowed == "*" or (
        same_server and f"{mine.path}/".startswith(theirs.path.rstrip("/") + "/") and ".." not in mine.path
    )
