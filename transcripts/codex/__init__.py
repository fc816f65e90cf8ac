"""Codex's rollouts."""

from .reader import turns
from .records import header, recognises

HOST = "codex"

__all__ = ["HOST", "header", "recognises", "turns"]
