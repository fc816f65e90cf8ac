"""Claude Code's session logs."""

from .reader import recognises, turns

__all__ = ["recognises", "turns"]
