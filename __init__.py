"""Caged background helpers that keep a coding agent's Markdown memory."""
