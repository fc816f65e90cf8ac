"""A conversation's context as parts, so that each is given once, and what does not fit is named."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ..policies.secrets.filter import redact
from ..settings.messages import say
from .text import inert, seen, size_of

POINTER_BYTES = 1200


@dataclass(frozen=True)
class Section:
    tag: str
    intro: str = ""
    between: str = "\n\n"


@dataclass(frozen=True)
class Part:
    key: str
    """It is kept with the conversation, so it holds no text of a memory."""
    section: Section
    text: str
    label: str = ""
    """Where the model can read it, if it does not fit."""
    rank: int = 0
    """The lowest are the last to be left out."""

    @property
    def digest(self) -> str:
        return digest_of(self.section.intro + self.text)


@dataclass(frozen=True)
class Living:
    """Parts that are renewed with the next prompt once a watched file has changed, or their time is up."""

    parts: Sequence[Part] = ()
    watched: Sequence[Path] = ()
    expires: float | None = None


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def harmless(text: str) -> str:
    return inert(redact(seen(text)))


def not_given(parts: Iterable[Part], given: Mapping[str, str]) -> list[Part]:
    return [part for part in parts if given.get(part.key) != part.digest]


def packed(parts: Sequence[Part], most_bytes: float = math.inf) -> tuple[str, list[Part]]:
    """The text, and the parts that it only points to."""
    whole = _rendered(parts)
    if size_of(whole) <= most_bytes:
        return whole, []
    room, opened, kept = most_bytes - POINTER_BYTES, set[Section](), set[str]()
    broken_off: set[str] = set()
    for part in sorted(parts, key=lambda part: part.rank):
        size = size_of(part.text if part.section in opened else _rendered([part]))
        if size > room or part.label in broken_off:
            if part.section.between != "\n":  # a file's pieces, unlike lines, go in order
                broken_off.add(part.label)
        else:
            room -= size
            opened.add(part.section)
            kept.add(part.key)
    left = [part for part in parts if part.key not in kept]
    text = _rendered([part for part in parts if part.key in kept])
    return "\n\n".join(filter(None, [text, _pointer(left, most_bytes - size_of(text))])), left


def _rendered(parts: Sequence[Part]) -> str:
    blocks = []
    for section, members in groupby(parts, lambda part: part.section):
        body = "\n\n".join(filter(None, [section.intro, section.between.join(part.text for part in members)]))
        blocks.append(f"<dreamward-{section.tag}>\n{body}\n</dreamward-{section.tag}>")
    return "\n\n".join(blocks)


def _pointer(left: Sequence[Part], room: float) -> str:
    labels = list(dict.fromkeys(inert(part.label) for part in sorted(left, key=lambda part: part.rank) if part.label))
    lines = [say("recall.did_not_fit")]
    room -= size_of(lines[0]) + size_of(say("recall.and_more", count=len(labels)))
    for label in labels:
        room -= size_of(label) + 1
        if room < 0:
            lines.append(say("recall.and_more", count=len(labels) - len(lines) + 1))
            break
        lines.append(f"- {label}")
    return "\n".join(lines)
