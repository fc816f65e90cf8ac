"""A topic file: frontmatter and a body, read tolerantly and changed one line at a time.

Real files hold invalid YAML, and ` #` in values that YAML would cut short. So the lines are the truth: a YAML parser
only decodes one quoted or folded value at a time, and nothing is ever serialised again.
"""

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from ...settings.files import UnfitError, load_yaml
from .lines import conform, plain

TYPES = ("user", "feedback", "project", "reference")
BOOKKEEPING = ("type", "node_type", "modified", "created", "updated", "originSessionId")
"""The keys that say something about a file, and nothing about the world."""

_FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_KEY = re.compile(r"([ \t]*+)([\w.$@/-]++(?: ++[\w.$@/-]++)*+|\"[^\"]+\"|'[^']+')[ \t]*+:(?:[ \t\xa0]+(.*))?")


@dataclass(frozen=True)
class Field:
    key: str
    nested: bool
    """Whether it stands under `metadata`."""
    start: int
    lines: tuple[str, ...]

    @property
    def value(self) -> str:
        first = self.lines[0].partition(":")[2].strip()
        text = " ".join(part for part in (first, *map(str.strip, self.lines[1:])) if part)
        if first[:1] in ("|", ">", '"', "'") or not first:
            decoded = _load("\n".join(("value: " + first, *self.lines[1:])))
            if isinstance(decoded, dict) and isinstance(decoded.get("value"), str):
                return " ".join(decoded["value"].split())
        return text


@dataclass(frozen=True)
class Topic:
    head: tuple[str, ...] | None
    """The lines between the two `---`, or None without frontmatter."""
    fields: tuple[Field, ...]
    body: str

    def field(self, key: str) -> Field | None:
        """A key is accepted at the top and under `metadata`."""
        return next((field for field in self.fields if field.key == key), None)

    def get(self, key: str) -> str:
        field = self.field(key)
        return field.value if field else ""

    @property
    def pinned(self) -> bool:
        return self.get("pinned").split("#")[0].strip().lower() not in ("", "false", "no", "off", "0", "null")

    @property
    def valid(self) -> bool:
        return not self.head or isinstance(_load("\n".join(self.head)), dict)


@lru_cache(maxsize=8192)
def parse(text: str) -> Topic:
    text = plain(text)
    match = _FRONTMATTER.match(text)
    head = match[1].split("\n")[:-1] if match else []
    fields = _fields(head)
    if not match or not (fields or not "".join(head).strip()):
        return Topic(None, (), text)
    return Topic(tuple(head), fields, text[match.end() :])


def compose(name: str, description: str, kind: str, body: str) -> str:
    head = f"name: {quoted(name)}\ndescription: {quoted(description)}\nmetadata:\n  type: {kind}"
    return f"---\n{head}\n---\n\n{body.strip()}\n"


def quoted(value: str) -> str:
    """One YAML scalar that every parser reads back as `value`."""
    text = json.dumps(" ".join(value.split()), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def set_field(text: str, key: str, value: str | bool) -> str:
    topic, scalar = parse(text), quoted(value) if isinstance(value, str) else json.dumps(value)
    head = list(topic.head or ())
    if field := topic.field(key):
        head[field.start : field.start + len(field.lines)] = [f"{_indent(field.lines[0])}{key}: {scalar}"]
    else:
        above = [f for f in topic.fields if f.key in ("name", "description") and not f.nested and key != "name"]
        head.insert(above[-1].start + len(above[-1].lines) if above else 0, f"{key}: {scalar}")
    return with_head(text, head)


def carry_fields(source: str, text: str) -> str:
    """Give `text` the frontmatter keys that only `source` has, exactly as they were written."""
    for field in parse(source).fields:
        topic = parse(text)
        if topic.field(field.key):
            continue
        head, lines = list(topic.head or ()), list(field.lines)
        nested = [other for other in topic.fields if other.nested]
        if field.nested:
            depth = len(_indent(lines[0]))
            has_parent = nested or not any(line.startswith("metadata") for line in head)
            indent = _indent(nested[0].lines[0]) if nested else "  " if has_parent else ""
            lines = [indent + line[depth:] for line in lines]
            if has_parent and not nested:
                lines.insert(0, "metadata:")
        place = nested[-1].start + len(nested[-1].lines) if field.nested and nested else len(head)
        text = with_head(text, head[:place] + lines + head[place:])
    return text


def quote_risky_values(old: str, text: str) -> str:
    """Quote each newly written value that YAML would reject or cut short."""
    known = {field.lines for field in parse(old).fields}
    for field in parse(text).fields:
        raw = field.lines[0].partition(":")[2].strip()
        if field.lines not in known and len(field.lines) == 1:
            cut_short = " #" in f" {raw}" and raw[0] not in "\"'"
            if cut_short or not isinstance(_load(f"value: {raw}"), dict):
                text = set_field(text, field.key, raw)
    return text


def with_head(text: str, head: list[str]) -> str:
    lines, now = "".join(f"{line}\n" for line in head), plain(text)
    match = _FRONTMATTER.match(now)
    if match is None or parse(text).head is None:
        return conform(text, f"---\n{lines}---\n\n{now}")
    return conform(text, now[: match.start(1)] + lines + now[match.end(1) :])


def _fields(head: list[str]) -> tuple[Field, ...]:
    found: list[tuple[str, bool, int, list[str]]] = []
    in_metadata, depth = False, None
    for number, line in enumerate(head):
        match = _KEY.fullmatch(line.rstrip())
        if match and not match[1]:
            in_metadata, depth = match[2] == "metadata" and not match[3], None
            if in_metadata:
                continue
        elif match and in_metadata and depth is None:
            depth = match[1]
        if match and match[1] in ("", depth) and not match[2].startswith("- "):
            found.append((match[2].strip("\"'"), bool(match[1]), number, [line]))
        elif found and number == found[-1][2] + len(found[-1][3]) and not line.startswith("#"):
            found[-1][3].append(line)
    return tuple(Field(key, nested, start, tuple(lines)) for key, nested, start, lines in found)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _load(text: str) -> object:
    try:
        return load_yaml(text)
    except UnfitError:
        return None
