"""An OKF entry, and its two forms: a file in a vault, and an ordinary topic file."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from ...policies.secrets.filter import redact
from ...policies.verdict import Denied
from ...policies.writes import kind_of
from ...settings.files import load_yaml
from ..format.statements import summary
from ..format.topic import Field, compose, parse, quoted, with_head

DIGESTED = ("decision", "fact", "learning", "convention")
KINDS = (*DIGESTED, "profile", "idea", "context", "source")
FOLDERS = {f"{kind}s": kind for kind in KINDS if kind != "source"}

_TYPES = {"convention": "feedback", "profile": "user", "source": "reference"}
_OWN_KEYS = ("name", "type", "entry_type", "title", "description", "tags", "timestamp", "created", "project")


@dataclass(frozen=True)
class Entry:
    kind: str
    project: str
    """Empty for a source."""
    content: str
    description: str = ""
    tags: tuple[str, ...] = ()
    time: str = ""
    title: str = ""
    more: Mapping[str, str] = field(default_factory=dict)
    """The other keys, such as `confidence` and `source_url`."""
    path: str = ""
    is_typed: bool = True
    """An ordinary memory is not, and its kind is only the nearest one."""

    @property
    def identity(self) -> tuple[str, str, str]:
        """Equal for duplicates. A project has one profile, and an address one source."""
        text = {"profile": "", "source": _address(self.more.get("source_url", self.content))}.get(self.kind)
        return self.kind, self.project.casefold(), self.content.strip().lower() if text is None else text

    @property
    def heading(self) -> str:
        return self.title or self.content.strip().partition("\n")[0][:80].strip()


def is_generated(path: str, text: str) -> bool:
    """A project's index, which the vault's tools write anew with every entry."""
    return path.startswith("projects/") and path.endswith("/index.md") and parse(text).get("type") == "Index"


def place_in_vault(path: str, text: str) -> tuple[str, str] | None:
    """The project and the kind. Templates, logs and the generated `index.md` are no entries."""
    top, *folders = path.split("/")[:-1] or [""]
    topic = parse(text)
    label, stated = topic.get("type").lower(), topic.get("project")
    if top not in ("projects", "raw") or label == "index":
        return None
    if top == "raw":
        return "", "source"
    depths = [depth for depth in range(1, len(folders)) if folders[depth] in FOLDERS]
    if label and not depths:  # a vault may register its own kinds
        depths = list(range(len(folders) - 1, 0, -1))
    if depths:
        depth = next((depth for depth in depths if "/".join(folders[:depth]) == stated), depths[0])
        return "/".join(folders[:depth]), FOLDERS.get(folders[depth], label)
    return ("/".join(folders), label or "fact") if folders else None


def in_vault(path: str, text: str) -> Entry | None:
    place = place_in_vault(path, text)
    return place and _read(path, text, *place)


def in_memory(path: str, text: str, project: str) -> Entry:
    """`project` is the name of the one whose memory this is."""
    topic = parse(text)
    kind = topic.get("entry_type") or ("convention" if topic.get("type") == "feedback" else "fact")
    project = "" if kind == "source" else topic.get("project") or project
    return _read(path, text, project, kind, bool(topic.field("entry_type")))


def vault_text(entry: Entry) -> str:
    more = {key: _address(value) if key == "source_url" else value for key, value in entry.more.items()}
    first = {"type": entry.kind.capitalize(), "title": entry.heading, "description": described(entry)}
    first |= {"resource": more.pop("resource")} if "resource" in more else {}
    last = {"timestamp": entry.time, "project": entry.project} | more
    head = [*_lines(first), f"tags: {_listed(entry.tags).replace('---', '-')}", *_lines(last)]
    return "\n".join(["---", *head, "---", "", entry.content.strip(), ""])


def topic_text(entry: Entry, name: str, project: str) -> str:
    text = compose(name, described(entry), _TYPES.get(entry.kind, "project"), entry.content)
    values = {
        "entry_type": entry.kind,
        "title": entry.title if entry.kind == "source" or not entry.content.startswith(entry.title) else "",
        "project": entry.project if entry.project != project else "",
        "created": entry.time,
    } | dict(entry.more)
    lines = [f"  {_bare(key)}: {_bare(value)}" for key, value in values.items() if value]
    if entry.tags:
        lines.append(f"  tags: {_listed(entry.tags)}")
    return with_head(text, [*(parse(text).head or ()), *lines])


def amended(text: str, tags: Iterable[str], more: Mapping[str, str], is_vault: bool) -> str:
    """The file with these values. Its other lines stay as they are."""
    values = {key: (_unquoted if is_vault else _bare)(value) for key, value in more.items()}
    for key, value in (values | ({"tags": _listed(tags)} if tags else {})).items():
        topic = parse(text)
        head, old = list(topic.head or ()), topic.field(key)
        like = old or topic.field("entry_type")
        start = like.start if like else len(head)
        indent = head[start].removesuffix(head[start].lstrip()) if like else ""
        head[start : start + (len(old.lines) if old else 0)] = [f"{indent}{key}: {value}"]
        text = with_head(text, head)
    return text


def described(entry: Entry) -> str:
    return entry.description.strip() or summary(redact(entry.content), 200) or entry.title


def check_change(path: str, old: str | None, new: str | None, is_vault: bool, by_person: bool) -> None:
    """A vault gets no index of ours, models change nothing but its entries, and no model changes a source."""
    if is_vault and old is None and kind_of(path) == "index":
        raise Denied("checkpoints.no_index", path=path)
    if by_person or new == old:
        return
    places = [place_in_vault(path, text) for text in (old, new) if text is not None] if is_vault else []
    if not all(places):
        raise Denied("checkpoints.no_entry", path=path)
    if old is not None and (("", "source") in places or parse(old).get("entry_type") == "source"):
        raise Denied("checkpoints.immutable", path=path)


def _read(path: str, text: str, project: str, kind: str, is_typed: bool = True) -> Entry:
    topic = parse(text)
    values = {one.key: _value(one) for one in topic.fields}
    more = {key: value for key, value in values.items() if key not in _OWN_KEYS and value}
    time = values.get("timestamp") or values.get("created") or values.get("modified") or values.get("captured_at")
    description, title, tags = values.get("description", ""), values.get("title", ""), _tags(topic.field("tags"))
    return Entry(
        kind, project, topic.body.strip(), description, tags, time or _day_in(path), title, more, path, is_typed
    )


def _day_in(path: str) -> str:
    with suppress(ValueError):
        if found := re.match(r"\d{4}-\d\d-\d\d(?!\d)", path.rpartition("/")[2]):
            return str(date.fromisoformat(found[0]))
    return ""


def _value(one: Field) -> str:
    """The vault's tools take off quotes, and know no escapes."""
    raw = one.lines[0].partition(":")[2].strip()
    return raw[1:-1] if one.value == raw and len(raw) > 1 and raw[0] == raw[-1] in "\"'" else one.value


def _tags(one: Field | None) -> tuple[str, ...]:
    """JSON as the tools write it, or any YAML list, as an editor saves it."""
    text = "\n".join(one.lines).partition(":")[2][:4000] if one else ""
    tags: object = text
    for load in (json.loads, lambda text: load_yaml(text, as_text=True)):
        with suppress(ValueError, RecursionError):
            tags = load(text)
            break
    items = tags if isinstance(tags, list) else text.strip(" []").split(",")
    return tuple(filter(None, (str(tag).strip(" \"'") for tag in items)))


def _lines(values: Mapping[str, str]) -> list[str]:
    return [f"{key}: {_unquoted(value)}" for key, value in values.items() if value]


def _unquoted(value: str) -> str:
    """One line. The vault's tools end the frontmatter at any `---`, and take brackets for a list."""
    text = re.sub("-{3,}", "—", " ".join(value.split()))
    return f'"{text}"' if text.startswith((*"[\"'|>",)) else text


def _address(url: str) -> str:
    return url.strip().replace("---", "--%2D")


def _bare(value: str) -> str:
    """Without quotes where YAML needs none."""
    is_plain = re.fullmatch(r"(?!(?:null|true|false|yes|no|on|off|y|n)$)[a-z_]+|[01]\.\d+", value)
    return value if is_plain else quoted(value)


def _listed(tags: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, tags))}]"
