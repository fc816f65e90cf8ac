"""How a model is asked for a typed value."""

from typing import Any

from pydantic_ai import NativeOutput, PromptedOutput
from pydantic_ai.models import Model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel

PROPOSALS = "Proposals"
"""The title of the proposals driver's reply, by which a fault in it is told from one in a provider's envelope."""


def output_for(model: Model) -> Any:
    takes_a_schema = all(one.profile.get("supports_json_schema_output", False) for one in members_of(model))
    return NativeOutput if takes_a_schema else PromptedOutput


def members_of(model: Model) -> list[Model]:
    """A fallback has no profile or endpoint of its own, and any of its models may be the one that answers."""
    if isinstance(model, FallbackModel):
        return [member for one in model.models for member in members_of(one)]
    return members_of(model.wrapped) if isinstance(model, WrapperModel) else [model]
