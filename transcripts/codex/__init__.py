"""Codex's rollouts."""

from .reader import turns
from .records import header, logs_in, recognises

__all__ = ["header", "logs_in", "recognises", "turns"]
