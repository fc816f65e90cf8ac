"""A host's own login as the helpers' model, so that no second key is needed.

The module of a host whose `login` is its `program` offers `PROGRAM`, and that of a `provider` offers `provider_model`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ...settings.hosts import Host

if TYPE_CHECKING:
    from pydantic_ai.models import Model


def login_model(host: Host, name: str) -> "Model":
    """`name` is `HOST`, for the host's default model, or `HOST:MODEL`."""
    login, chosen = import_module(host.module_in(__package__)), name.partition(":")[2]
    if host.login == "provider":
        model: Model = login.provider_model(chosen)
    else:
        model = login.PROGRAM.as_model(host.program, name, chosen)
    return model
