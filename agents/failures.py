"""From a provider's failure to one line with its remedy."""

import os
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError
from pydantic_ai.models import Model

from ..memory.statements import shorten
from ..policies.secrets import redact
from ..settings.errors import DreamwardError
from .proposals import Proposals


def explain(error: Exception, model: Model) -> DreamwardError:
    endpoint, key = endpoint_of(model), getattr(getattr(model, "client", None), "api_key", None)
    if isinstance(error, ModelHTTPError):
        kinds = {401: "bad_key", 403: "bad_key", 404: "not_found", 402: "rate", 429: "rate"}
        kind = kinds.get(error.status_code, "server" if error.status_code >= 500 else "refused")
        body: Any = error.body
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
            body = inner
        cause = cause_of(body or "-", key)
        failure = DreamwardError(f"model.{kind}", endpoint=endpoint, status=error.status_code, cause=cause)
        failure.retry_after = error.retry_after or 0
        return failure
    if fault := _fault_in_proposals(error):
        return DreamwardError("model.not_operations", endpoint=endpoint, cause=cause_of(fault, key))
    kind = "unreachable" if isinstance(error, ModelAPIError) else "bad_reply"
    return DreamwardError(f"model.{kind}", endpoint=endpoint, cause=cause_of(error, key))


def _fault_in_proposals(error: BaseException | None) -> str:
    """Where a reply first breaks the form, without the reply's own text."""
    while error and not (isinstance(error, ValidationError) and error.title == Proposals.__name__):
        error = error.__cause__
    if not isinstance(error, ValidationError):
        return ""
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))


def cause_of(error: object, key: str | None = None) -> str:
    """An endpoint may echo the key that it was sent."""
    text = str(getattr(error, "message", error)) or type(error).__name__
    for name, value in [*os.environ.items(), ("API_KEY", key or "")]:
        if name.endswith(("_KEY", "_TOKEN")) and len(value) >= 8:
            text = text.replace(value, f"${name}")
    return shorten(redact(text.encode(errors="replace").decode()), 200).rstrip(".")


def endpoint_of(model: Model) -> str:
    parts = urlsplit(model.base_url or "")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else model.model_name
