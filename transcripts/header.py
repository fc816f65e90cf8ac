"""What the first records of a log say about the whole conversation."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Header:
    conversation: str = ""
    cwd: str = ""
    started: datetime | None = None
    is_subagent: bool = False
