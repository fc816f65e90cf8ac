"""Verdicts on a command, a path or a text. Rules are data, and nothing here writes."""
