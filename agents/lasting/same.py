"""Whether a new statement repeats an old one, replaces it, or is about something else."""

import re
from typing import Literal


def compare(a: str, b: str) -> Literal["same", "changed", "different"]:
    """How the newer statement `b` stands to the older `a`."""
    return "same" if re.findall(r"\w+", a.casefold()) == re.findall(r"\w+", b.casefold()) else "different"
