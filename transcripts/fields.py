"""Values out of a record that anyone may have written: a field of the wrong type counts as absent."""

import re
from datetime import datetime
from typing import Any

Record = dict[str, Any]

TEXT_TYPES = ("text", "input_text", "output_text", "Text")
SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """JSON and file names can hold half of a surrogate pair; UTF-8 cannot."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def string(record: Record, key: str) -> str:
    value = record.get(key)
    return encodable(value) if isinstance(value, str) else ""


def mapping(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def blocks(content: object, *kinds: str) -> list[Record]:
    """The parts of these types in a message's content. A bare string is a text part."""
    parts = content if isinstance(content, list) else [content]
    records = ({"type": "text", "text": part} if isinstance(part, str) else part for part in parts)
    return [part for part in records if isinstance(part, dict) and part.get("type") in kinds]


def texts(content: object) -> list[str]:
    return [text for part in blocks(content, *TEXT_TYPES) if (text := string(part, "text").strip())]


def moment(record: Record) -> datetime | None:
    """The record's ISO 8601 `timestamp`. One without a zone is local time."""
    try:
        time = datetime.fromisoformat(string(record, "timestamp").strip().upper())
        return time if time.tzinfo else time.astimezone()
    except (ValueError, OverflowError, OSError):
        return None
