"""Taking out what Claude Code puts beside the person's words: reminders, recalled memory, IDE notes, hook output."""

import re

OPENING = r"<(system-reminder|ide_(?:opened_file|selection|diagnostics)|(?:user-prompt-submit|session-start)-hook)>"

WHOLE = re.compile(rf"{OPENING}.*</\1>", re.DOTALL)
# An addition quotes files, which may hold its closing tag: it runs to the last one before the next opening.
CLOSED = re.compile(rf"{OPENING}.*?</\1>(?:(?:(?!<\1>).)*?</\1>)*", re.DOTALL)
# Inside a line, a lone opening is the person talking about the tag.
UNCLOSED = re.compile(rf"^[ \t]*{OPENING}.*", re.DOTALL | re.MULTILINE)


def without_additions(parts: list[str]) -> list[str]:
    """The text parts of one message, less the additions and any part that this leaves empty."""
    if len(parts) > 1:  # Each addition has a part to itself, so no tag inside it can end it.
        parts = [part for part in parts if not WHOLE.fullmatch(part)]
    return [text for part in parts if (text := UNCLOSED.sub("", CLOSED.sub("", part)).strip())]
