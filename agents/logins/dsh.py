"""The provider that DSH is set up with. DSH has no call without tools, so its endpoint is asked directly."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...settings import places
from ...settings.errors import DreamwardError
from ...settings.foreign import read_yaml
from ...settings.hosts import HOSTS

if TYPE_CHECKING:
    from pydantic_ai.models import Model

OWN_PROVIDER = "deepseek-official"
_APIS = {"openai-completions": "openai-chat", "openai-responses": "openai", "anthropic-messages": "anthropic"}


@dataclass(frozen=True)
class Route:
    model: str
    """As pydantic-ai names it."""
    base_url: str | None
    key_name: str
    key: str = field(repr=False)


def provider_model(model: str) -> "Model":
    from pydantic_ai.models import infer_model  # not for the installer, which asks only for the route
    from pydantic_ai.providers import infer_provider_class

    found = route(model)
    if not found.key:
        raise DreamwardError("model.no_key", model="dsh", variable=found.key_name)
    with_key: Any = infer_provider_class(found.model.partition(":")[0])
    provider = with_key(api_key=found.key)
    if found.base_url:
        provider.client.base_url = found.base_url
    return infer_model(found.model, lambda _: provider)


def route(model: str = "") -> Route:
    """From DSH's own settings and key store. A project's `.env` is never asked."""
    home = places.home_of(HOSTS["dsh"])
    settings = read_yaml(home / "settings.yaml")
    default = settings.get("agent-default-model") or {}
    provider = default.get("provider", OWN_PROVIDER)
    if provider == OWN_PROVIDER:
        usual = {"apiKeyEnv": "DEEPSEEK_API_KEY", "baseURL": os.environ.get("DEEPSEEK_BASE_URL")}
        api, profile = "deepseek", usual | (settings.get("llm-deepseek") or {})
    else:
        profile = ((settings.get("llm-pi-ai") or {}).get("providers") or {}).get(provider) or {}
        api = _APIS.get(profile.get("api", ""), provider)
    if api not in ("deepseek", *_APIS.values()) or "apiKeyEnv" not in profile:
        raise DreamwardError("model.dsh_provider", provider=provider)
    name = str(profile["apiKeyEnv"])
    key = os.environ.get(name) or read_yaml(home / ".credentials.yaml").get(name, "")
    return Route(f"{api}:{model or default.get('model', 'deepseek-v4-flash')}", profile.get("baseURL"), name, str(key))
