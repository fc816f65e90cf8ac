"""Values out of a record that anyone may have written: a field of the wrong type counts as absent."""

import re
from datetime import datetime
from typing import Any

Record = dict[str, Any]

TEXT_TYPES = ("text", "input_text", "output_text", "Text")
YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:(?:[T ]|(?<=日))(\d\d?)(:.*))?")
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
    """The record's `timestamp`, in ISO 8601 or with the year first in another way. Without a zone it is local time."""
    text = string(record, "timestamp")[:64].strip().upper()
    if loose := YEAR_FIRST.fullmatch(text):
        year, month, day, hour, rest = loose.groups("")
        text = f"{year}-{month:0>2}-{day:0>2}"
        if hour:
            text += f"T{hour:0>2}" + re.sub("UTC|GMT", "Z", rest).replace(" ", "")
    try:
        time = datetime.fromisoformat(text)
        return time if time.tzinfo else time.astimezone()
    except (ValueError, OverflowError, OSError):
        return None
