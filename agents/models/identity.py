"""When two of an application's model objects are the same model: a request to either goes to one place, on one key."""

import hashlib
import re
import secrets
import weakref
from collections.abc import Mapping
from typing import Any

from pydantic_ai.models import Model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel

_SIGN_INS = ("_api_key_provider", "_azure_ad_token", "_azure_ad_token_provider", "workload_identity", "credentials")
"""With one of these, a client's `api_key` does not say who it is."""
_INCIDENTAL = re.compile(r"user-agent|accept|accept-encoding|content-type|connection|x-stainless-.*|anthropic-version")

_tokens: dict[int, str] = {}


def identity(model: Model) -> str:
    """A digest. It is the same in the next process only if the endpoint and the key can be read off the model."""
    return hashlib.sha256(ascii(_facts(model)).encode()).hexdigest()[:32]


def unwrapped(model: Model) -> Model:
    """Without pydantic-ai's own wrappers. One of the application's may send a request anywhere."""
    return unwrapped(model.wrapped) if isinstance(model, WrapperModel) and _is_pydantic_ais(model) else model


def _is_pydantic_ais(thing: object) -> bool:
    return type(thing).__module__.startswith("pydantic_ai.")


def _facts(model: Model) -> object:
    model = unwrapped(model)
    if isinstance(model, FallbackModel):
        return list(map(_facts, model.models))
    client = None if isinstance(model, WrapperModel) else getattr(model, "client", None)
    extras = sorted((name, value) for name, value in (model.settings or {}).items() if name.startswith("extra_"))
    return type(model).__qualname__, model.model_id, model.base_url, extras, _credentials(client) or _token(model)


def _credentials(client: Any) -> object:
    """Of an SDK like OpenAI's or Anthropic's, if it has a fixed key."""
    try:
        if any(getattr(client, name, None) for name in _SIGN_INS) or not (client.api_key or client.auth_headers):
            return _token(client)
        key = client.api_key, client.auth_headers
        return key, _telling(client.default_headers), client.default_query, _way(client._client)
    except AttributeError:
        return None


def _way(http: Any) -> object:
    """What the SDK's HTTP client adds to a request. One with code of the application's may send it anywhere."""
    is_hooked = not all(map(_is_pydantic_ais, http.event_hooks["request"]))
    if is_hooked or http.auth or type(http._transport).__name__ != "AsyncHTTPTransport":
        return _token(http)
    return _telling(http.headers), str(http.params)


def _telling(headers: Mapping[str, object]) -> list[tuple[str, str]]:
    """Those that may name an account or a tenant. The others change with an upgrade, or with the machine."""
    sent = ((name.lower(), value) for name, value in headers.items() if isinstance(value, str))
    return sorted((name, value) for name, value in sent if not _INCIDENTAL.fullmatch(name))


def _token(thing: object) -> str:
    """It stands for this one object, and for no later one at the same address."""
    if id(thing) not in _tokens:
        weakref.finalize(thing, _tokens.pop, id(thing), None)
    return _tokens.setdefault(id(thing), secrets.token_hex(16))
