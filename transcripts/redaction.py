"""The last step for every format: secrets out first, and only then anything shortened."""

from dataclasses import replace

from ..policies.secrets.filter import redact
from .turn import Turn

CALL_LENGTH = 160
TEXT_LENGTH = 1_000_000
_MARGIN = 20_000
"""So much past a cut is scanned too, so that a secret which lies across it is still known for one."""


def redacted(turn: Turn) -> Turn:
    return replace(
        turn,
        typed=_start_of(turn.typed, TEXT_LENGTH),
        conversation=redact(turn.conversation),
        answers=_start_of(turn.answers, TEXT_LENGTH),
        reply=_start_of(turn.reply, TEXT_LENGTH),
        calls=tuple(_short_line(_start_of(call, _MARGIN)) for call in turn.calls),
        wrote=tuple(map(redact, turn.wrote)),
    )


def is_cut(turn: Turn) -> bool:
    return max(len(turn.typed), len(turn.reply)) > TEXT_LENGTH + _MARGIN


def _start_of(text: str, length: int) -> str:
    """The margin goes after the scan, however much of the rest the scan took out."""
    if len(text) <= length + _MARGIN:
        return redact(text)
    return redact(text[: length + _MARGIN])[:-_MARGIN] + "…"


def _short_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= CALL_LENGTH else f"{line[: CALL_LENGTH - 1]}…"
