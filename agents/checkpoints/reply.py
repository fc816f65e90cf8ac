"""The shape of a digest, as a model gives it. One bad entry is refused by itself, so little is demanded here."""

from pydantic import BaseModel, Field, model_validator

from ...memory.okf.entry import DIGESTED


class Noted(BaseModel):
    entry_type: str = Field("", description=" | ".join(DIGESTED))
    quote: str = ""
    content: str = ""
    description: str | None = None
    tags: list[str] | None = None
    confidence: float | None = None
    openspec_change_id: str | None = None


class Digest(BaseModel):
    entries: list[Noted]

    @model_validator(mode="before")
    @classmethod
    def _bare_list(cls, given: object) -> object:
        return {"entries": given} if isinstance(given, list) else given
