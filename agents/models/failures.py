"""From a provider's failure to one line with its remedy."""

import os
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic_ai.exceptions import (
    ContentFilterError,
    ModelAPIError,
    ModelAuthenticationError,
    ModelContextWindowExceededError,
    ModelEmptyResponseError,
    ModelHTTPError,
    ModelInvalidResponseError,
    ModelQuotaExceededError,
)
from pydantic_ai.models import Model

from ...memory.format.statements import shorten
from ...policies.secrets.filter import redact
from ...settings.errors import DreamwardError, ProviderError
from ...settings.messages import say
from .shapes import PROPOSALS

_KINDS: dict[type[Exception], str] = {
    ModelQuotaExceededError: "faults.quota",  # which Anthropic sends as a 400, and OpenAI as a 429
    ModelContextWindowExceededError: "faults.too_long",
    ModelEmptyResponseError: "model.empty_reply",
    ModelInvalidResponseError: "model.bad_reply",
    ContentFilterError: "model.ended_content_filter",
    ModelAuthenticationError: "model.bad_key",
}
_STATUSES = {
    404: "model.not_found",
    408: "model.server",
    409: "model.server",
    413: "faults.too_long",
    429: "model.rate",
}


def explain(error: Exception, model: Model) -> DreamwardError:
    endpoint, key = endpoint_of(model), getattr(getattr(model, "client", None), "api_key", None)
    if ours := _ours(error):
        return ours
    if fault := _fault_in_proposals(error):
        return DreamwardError("model.not_operations", endpoint=endpoint, cause=cause_of(fault, key))
    said: Any = (error.body or "-") if isinstance(error, ModelHTTPError) else error
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    status = getattr(error, "status_code", "-")
    cause, whose = cause_of(said, key), _source_of(key, model)
    failure = ProviderError(_kind(error), endpoint=endpoint, status=status, cause=cause, whose=whose)
    failure.retry_after = (error.retry_after or 0) if isinstance(error, ModelAPIError) else 0
    return failure


def may_pass(error: ModelAPIError) -> bool:
    """Whether the same request is worth sending again at once."""
    if _ours(error) or (getattr(error, "headers", None) or {}).get("x-should-retry") == "false":
        return False
    return _kind(error) in ("model.rate", "model.server", "model.unreachable", "model.empty_reply", "model.bad_reply")


def _source_of(key: str | None, model: Model) -> str:
    variable = f"{model.system.upper()}_API_KEY"
    return variable if key and os.environ.get(variable) == key else say("model.providers_key")


def _kind(error: Exception) -> str:
    if known := next((kind for category, kind in _KINDS.items() if isinstance(error, category)), ""):
        return known
    if isinstance(error, ModelHTTPError):
        return _STATUSES.get(error.status_code, "model.refused" if error.status_code < 500 else "model.server")
    return "model.unreachable" if isinstance(error, ModelAPIError) else "model.bad_reply"


def _ours(error: BaseException | None) -> DreamwardError | None:
    """A client wraps what we raise while it reads."""
    while error is not None and not isinstance(error, DreamwardError):
        error = error.__cause__
    return error


def _fault_in_proposals(error: BaseException | None) -> str:
    """Where a reply first breaks the form, without the reply's own text."""
    while error and not (isinstance(error, ValidationError) and error.title == PROPOSALS):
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
    return shorten(redact(text[:20_000].encode(errors="replace").decode()), 200).rstrip(".")


def endpoint_of(model: Model) -> str:
    parts = urlsplit(model.base_url or "")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else model.model_name
