"""Telling what the person wrote from what they pasted."""

import re

_FENCED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)


def own_words(typed: str) -> str:
    """The message without its pasted parts. What remains is verbatim."""
    return _FENCED.sub("\n", typed).strip()
