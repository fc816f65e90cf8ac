"""Claude Code's session logs."""

from .reader import header, recognises, turns

HOST = "claude-code"

__all__ = ["HOST", "header", "recognises", "turns"]
