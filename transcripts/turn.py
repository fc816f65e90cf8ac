"""What a helper is shown of a conversation."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Turn:
    """One message that the person typed, and what the assistant did about it. Tool output is never part of it."""

    id: str
    """Unique across conversations, except that a fork repeats it."""
    typed: str
    conversation: str = ""
    """The session id that the host's hooks report."""
    time: datetime | None = None
    """When it was typed, with a time zone, if the log says."""
    answers: str = ""
    """The assistant's last text before it, which a "yes" would refer to."""
    reply: str = ""
    calls: tuple[str, ...] = ()
    """One short line for each tool call."""
    wrote: tuple[str, ...] = ()
    """Absolute paths of the files that the assistant wrote or edited with success."""
    is_read_only: bool = False
    """Whether the log shows that the host ran the turn in a read-only sandbox or in plan mode."""
    answers_time: datetime | None = field(default=None, compare=False)
    """When the text in `answers` was written, or asked for."""
