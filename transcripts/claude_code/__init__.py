"""Claude Code's session logs."""

from .reader import header, logs_in, recognises, turns

__all__ = ["header", "logs_in", "recognises", "turns"]
