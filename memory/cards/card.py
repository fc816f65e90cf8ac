"""A card as a Markdown file. Its path gives its context, section and id, so no text can pose as one of those."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..format.lines import plain
from ..format.topic import parse, set_field

CONTEXTS = ("chat", "work")
SECTIONS = ("identity", "state", "requirements", "people", "memories")
SINGLE = ("identity", "state")
"""A context has one card of each, without a title."""
PERSON = ("information", "preference", "relationship")

_HEADING = rf"##[ \t]+({'|'.join(PERSON)})[ \t]*$"
_FLAGS = re.IGNORECASE | re.MULTILINE | re.ASCII


@dataclass(frozen=True)
class Card:
    section: str
    id: str = ""
    title: str = ""
    """A category, or a person's name."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """The `text` or, of a person, those of `PERSON`."""
    modified: str = field(default="", compare=False)
    source: str = field(default="", compare=False)
    """`user`, or `extracted` if a model wrote it."""

    def path_in(self, context: str) -> str:
        return f"{context}/{self.section}.md" if self.section in SINGLE else f"{context}/{self.section}/{self.id}.md"

    @property
    def words(self) -> str:
        """All that it says. Each further line is indented, so that it cannot pass for another card or field."""
        texts = {name: "\n    ".join(text.splitlines()) for name, text in self.texts.items() if text}
        fields = [f"  {name}: {text}" for name, text in texts.items() if name != "text"]
        return "\n".join([": ".join(filter(None, [self.title, texts.get("text")])), *fields])


def id_from(*words: str) -> str:
    """File names show in the history and in a host's state, so they say nothing."""
    return hashlib.sha256("\0".join(words).encode(errors="replace")).hexdigest()[:8]


def clean(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def read_card(section: str, name: str, text: str) -> Card:
    """A file that a person made needs no frontmatter, and what stands above a person's headings is information."""
    topic = parse(text)
    texts = {"text": topic.body}
    if section == "people":
        parts, texts = ["information", *re.split(f"^{_HEADING}", topic.body, flags=_FLAGS)], {}
        for heading, part in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
            unescaped = re.sub(rf"^\\(?=\\*{_HEADING})", "", part, flags=_FLAGS)
            texts[heading] = f"{texts.get(heading, '')}\n\n{unescaped.strip()}".strip()
    texts = {key: clean(texts[key]) for key in ("text", *PERSON) if texts.get(key, "").strip()}
    title = "" if section in SINGLE else topic.get("title") or name
    return Card(section, name, title, texts, topic.get("modified"), topic.get("source"))


def card_file(card: Card, old: str = "", /, **more: str) -> str:
    """Whatever else the old file had in its frontmatter stays."""
    head = more | {"title": card.title, "modified": card.modified, "source": card.source}
    if card.section != "people":
        return with_body(old, card.texts.get("text", ""), head)
    escaped = {name: re.sub(rf"^(?=\\*{_HEADING})", r"\\", text, flags=_FLAGS) for name, text in card.texts.items()}
    return with_body(old, "\n\n".join(f"## {n.title()}\n\n{escaped[n]}" for n in PERSON if escaped.get(n)), head)


def with_body(old: str, body: str, head: Mapping[str, str]) -> str:
    text = old if parse(old).head is not None else "---\n---\n"
    for key, value in reversed(list(head.items())):
        if value and parse(text).get(key) != value:
            text = set_field(text, key, value)
    frontmatter = plain(text).removesuffix(parse(text).body).rstrip()
    return f"{frontmatter}\n\n{body}\n" if body else f"{frontmatter}\n"
