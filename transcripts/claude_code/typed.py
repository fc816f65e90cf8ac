"""Which words in a Claude Code log the person typed. Most records of role `user` hold none."""

import re

from ..fields import Record, blocks, mapping, string, texts

HUMAN_SOURCES = ("typed", "sdk")
MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "toolUseResult", "sourceToolUseID")

# Put beside the person's words. An unclosed one runs to the end.
ADDED = re.compile(r"<(system-reminder|ide_\w+|[\w-]+-hook)(?:\s[^<>]*)?>(?:.*</\1>|.*)", re.DOTALL)
COMMAND = re.compile(r"<(?:command-(?:name|message|args)|bash-input)>|/[\w:-]+\Z")
# In place of the person's words.
NOT_TYPED = re.compile(
    r"<(?:local-command-\w+|bash-std\w+|task-notification|teammate-message)[\s>]|\[Request interrupted by user"
)
# The same, where no `promptSource` vouches for the record.
NOT_TYPED_UNVOUCHED = re.compile(
    r"<[a-z]+[-_][\w-]+[\s>]"
    r"|Caveat: The messages below were generated"
    r"|This session is being continued from a previous conversation"
    r"|\w+ hook feedback:"
)


def typed_text(record: Record) -> str:
    """What the person typed in this record, or nothing."""
    vouched = "promptSource" in record
    if vouched and record["promptSource"] not in HUMAN_SOURCES:
        return ""
    parts = [text for part in _offered(record) if (text := ADDED.sub("", part).strip())]
    refused = (COMMAND, NOT_TYPED) if vouched else (COMMAND, NOT_TYPED, NOT_TYPED_UNVOUCHED)
    return "\n\n".join(part for part in parts if not any(pattern.match(part) for pattern in refused))


def is_command(record: Record) -> bool:
    """Whether the person ran a slash command or a `!` command, which ends the turn before it."""
    return any(COMMAND.match(part) for part in _offered(record))


def _offered(record: Record) -> list[str]:
    """The texts of a user message or a queued prompt, unless a field says that a program wrote them."""
    if record.get("type") == "user":
        envelope, content = record, mapping(record, "message").get("content")
    elif (envelope := mapping(record, "attachment")).get("type") == "queued_command":
        content = envelope.get("prompt") if envelope.get("commandMode", "prompt") == "prompt" else None
    else:
        return []
    if any(map(envelope.get, MACHINE_FLAGS)) or blocks(content, "tool_result"):
        return []
    if envelope.get("origin") and string(mapping(envelope, "origin"), "kind") != "human":
        return []
    return texts(content)
