"""The last step for every format: secrets out first, and only then anything shortened."""

from dataclasses import replace

from ..policies.secrets import redact
from .turn import Turn

CALL_LENGTH = 160


def redacted(turn: Turn) -> Turn:
    return replace(
        turn,
        typed=redact(turn.typed),
        conversation=redact(turn.conversation),
        answers=redact(turn.answers),
        reply=redact(turn.reply),
        calls=tuple(_short_line(redact(call)) for call in turn.calls),
        wrote=tuple(map(redact, turn.wrote)),
    )


def _short_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= CALL_LENGTH else f"{line[: CALL_LENGTH - 1]}…"
