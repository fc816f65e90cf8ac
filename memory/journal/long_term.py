"""Long-term memory as entries. Each new one is a topic file, and every topic file is read as entries."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from ...policies.writes import kind_of
from ..draft import Draft
from ..folder import Snapshot
from ..format.lines import plain
from ..format.naming import free_name
from ..format.stamps import unstamped
from ..format.statements import summary
from ..format.topic import compose, parse, set_field
from .entries import Entry, entries_of

TYPES = {"preference": "feedback", "lesson": "feedback", "reference": "reference", "user": "user"}
"""By an entry's tag. Any other is of the type `project`."""

_TAGS = re.compile(r"\A(?:\s*(?:#[^\W\d][\w/-]*|\[\[[^]\n]*\]\])(?=\s))+")


def body_of(text: str) -> str:
    topic = parse(text)
    return topic.body.strip("\n") if topic.body.strip() else topic.get("description")


def long_term_of(folder: Snapshot) -> dict[str, str]:
    """The text of each topic file, oldest first."""

    def time_of(path: str) -> tuple[str, float]:
        changed = folder.modified[path]
        return parse(folder.files[path]).get("created") or f"{datetime.fromtimestamp(max(changed, 0)):%F %T}", changed

    paths = sorted((path for path in folder.files if kind_of(path) == "memory"), key=time_of)
    return {path: body for path in paths if (body := body_of(folder.files[path]))}


def add_entry(draft: Draft, entry: Entry, number: int = 0, latest: str = "") -> str:
    """The stamp stays in the body, where it goes along when a dream merges the file into another.

    `number` keeps the entries of one second in order. One without a stamp is no younger than `latest`.
    """
    tags = found[0] if (found := _TAGS.match(entry.text)) else ""
    words = entry.text.removeprefix(tags).strip()
    kind = next((TYPES[tag] for tag in re.findall(r"#(\w+)", tags.lower()) if tag in TYPES), "project")
    name = free_name(draft, words[:300])
    text = compose(name, summary(words), kind, str(entry))
    if created := entry.time or latest:
        text = set_field(text, "created", f"{created}.{number:06}" if number else created)
    return draft.write(f"{name}.md", text)


def sections_of(text: str) -> Iterator[str]:
    """What belongs in one file: all that is under a heading, or else a paragraph with what it leads up to."""
    text, section, has_text = plain(text), "", False
    for paragraph in entries_of(text):
        is_heading = bool(re.match(r"#{1,6} ", paragraph.text))
        goes_on = re.match(r"#{1,6} ", section) or section.rstrip().endswith((":", "：")) or paragraph.text[0] in " \t`"
        if has_text and (is_heading or not goes_on):
            yield section.rstrip()
            section, has_text = "", False
        section += text[paragraph.start : paragraph.end]
        has_text = has_text or not is_heading or "\n" in paragraph.text
    if section:
        yield section.rstrip()


class Standing:
    """Whether an entry's lines stand in some of these texts, whatever has become of its stamp."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = _lines("\n\0\n".join(unstamped(plain(text)) for text in texts))

    @classmethod
    def of(cls, topics: Mapping[str, str]) -> "Standing":
        return cls(map(body_of, topics.values()))

    def __contains__(self, entry: Entry) -> bool:
        return _lines(entry.text) in self._text


def _lines(text: str) -> str:
    return "\n".join(["", *filter(None, map(str.strip, text.split("\n"))), ""])
