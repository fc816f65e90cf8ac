"""Which words in a Claude Code log the person typed. Most records of role `user` hold none."""

import re

from ..commands import OUR_COMMAND
from ..fields import Record, blocks, mapping, string, texts
from .additions import without_additions

HUMAN_SOURCES = ("typed", "queued", "sdk")
MACHINE_SOURCES = ("system", "suggestion_accepted")
MACHINE_FLAGS = (
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "toolUseResult",
    "sourceToolUseID",
    "planContent",
)

COMMAND = re.compile(rf"<(?:command-(?:name|message|args)|bash-input)>|/[\w:-]+\Z|{OUR_COMMAND.pattern}")
# How a text starts that stands in place of the person's words.
NOT_TYPED = re.compile(
    r"<(?:local-command-\w+|bash-std\w+|task-notification|(?:teammate|cross-session)-message)[\s>]"
    r"|\[Request interrupted by user"
)
# The same, where nothing vouches for the record. The host's tags have a hyphen or an underscore; HTML's have none.
NOT_TYPED_UNVOUCHED = re.compile(
    r"<(?!pasted_content)[a-z]+[-_][\w-]+[\s>]"
    r"|Caveat: The messages below were generated"
    r"|This session is being continued from a previous conversation"
    r"|Base directory for this skill:"
    r"|Another Claude session sent a message"
    r"|(?:Stop|SubagentStop|\w+ToolUse\S*) hook feedback:"
)


def typed_text(record: Record) -> str:
    """What the person typed in this record, or nothing."""
    if (source := record.get("promptSource")) and source not in HUMAN_SOURCES:
        return ""
    refused = (COMMAND, NOT_TYPED) if is_vouched(record) else (COMMAND, NOT_TYPED, NOT_TYPED_UNVOUCHED)
    return "\n\n".join(part for part in _offered(record) if not any(start.match(part) for start in refused))


def is_vouched(record: Record) -> bool:
    """Whether the host says that a person sent this. Older releases never do."""
    return record.get("promptSource") in HUMAN_SOURCES or mapping(record, "origin").get("kind") == "human"


def has_unknown_source(record: Record) -> bool:
    return bool(source := record.get("promptSource")) and source not in HUMAN_SOURCES + MACHINE_SOURCES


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
    return without_additions(texts(content))
