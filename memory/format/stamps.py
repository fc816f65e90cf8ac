"""The line above an entry that says when it was written, and in which conversation. The prompt hook imports this."""

import re

STAMP = r"(?m)^<!-- (?:last updated: |HANDOFF )?(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) \[[^\]\s]{1,40}\] -->[ \t]*$"


def unstamped(text: str) -> str:
    """A stamp is no statement. Blanks take its place, so that all else stays where it was."""
    return re.sub(STAMP, lambda stamp: " " * len(stamp[0]), text) if "<!-- " in text else text
