"""The tool profile okf: the names, arguments and JSON of the vault's own server."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from ...agents.checkpoints.finding import find, profile_of, tags_of
from ...agents.checkpoints.shelves import Shelves, check_open_to_models, shelves_of
from ...agents.checkpoints.storing import store
from ...jobs.tools.own import written
from ...jobs.tools.tool import TEXT, TEXTS, Answer, Call, Shape, Tool, between, one_of
from ...memory.okf.entries import now
from ...memory.okf.entry import KINDS, Entry, described
from ...policies.verdict import Denied
from ...recall.parts import harmless
from ...recall.text import restored

MOST_FOUND = 50
MOST_RECENT = 10

_MORE = ("openspec_change_id", "confidence", "source_kind", "supersedes")
"""Arguments that become fields of the same name."""


def _store(kind: str, call: Call) -> Answer:
    given = call.given
    content, description, title = (restored(given.get(name, "")) for name in ("content", "description", "title"))
    more = {name: str(given[name]) for name in _MORE if name in given}
    if kind == "source":
        more |= {"source_url": given["url"], "captured_at": now()}
    entry = Entry(kind, given.get("project", ""), content, description, tuple(given.get("tags", ())), "", title, more)
    with shelves_of(call.workspace) as shelves:
        check_open_to_models(shelves)
        stored = store(shelves, entry, call.conversation, call.create_only)
        if stored.run.denied or stored.run.status not in ("committed", "unchanged"):
            return written(shelves.target, stored.run)
    has_landed = stored.run.status == "committed"  # else the same waits, or was turned down
    flags = {"created": stored.created and has_landed, "updated": stored.updated, "run": stored.run.id}
    return _answer(_as_json(stored.entry) | flags | ({"note": stored.run.reason} if stored.run.reason else {}))


def _search(shelves: Shelves, given: dict[str, Any], most: int | None = MOST_FOUND) -> object:
    filters = given.get("project", ""), given.get("entry_type", ""), given.get("tags", ()), given.get("query", "")
    return list(map(_as_json, find(shelves, *filters)[:most]))


def _profile(shelves: Shelves, given: dict[str, Any]) -> object:
    if given.get("entry_type", "profile") != "profile":
        return _search(shelves, given, MOST_RECENT)
    return list(map(_as_json, profile_of(shelves, given["project"])))


def _tags(shelves: Shelves, _: dict[str, Any]) -> object:
    counts = tags_of(find(shelves), shelves.vocabulary)
    return [{"name": tag, "aliases": shelves.vocabulary.get(tag, []), "count": count} for tag, count in counts.items()]


def _ping(shelves: Shelves, _: dict[str, Any]) -> object:
    return {"status": "ok", "timestamp": now(), "project": shelves.project}


def _as_json(entry: Entry) -> dict[str, object]:
    name, more = PurePosixPath(entry.path).stem, dict[str, object](entry.more)
    with suppress(ValueError):
        more["confidence"] = min(1.0, max(0.0, float(entry.more.get("confidence", 1))))
    if entry.kind == "source":
        more |= {"slug": name, "title": entry.title}
    return {
        "openspec_change_id": None,
        **more,
        "id": name,
        "entry_type": entry.kind,
        "project": entry.project,
        "content": entry.content,
        "description": described(entry),
        "tags": list(entry.tags),
        "created_at": entry.time,
        "updated_at": entry.time,
        "path": entry.path,
    }


def _answer(value: object) -> Answer:
    return Answer(json.dumps(_harmless(value), ensure_ascii=False))


def _harmless(value: object) -> object:
    """Text by text, since a secret is harder to recognise among JSON's escapes."""
    if isinstance(value, dict):
        return {key: _harmless(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_harmless, value))
    return harmless(value) if isinstance(value, str) else value


def _reading(name: str, parameters: dict[str, Shape], read: Callable[[Shelves, dict[str, Any]], object]) -> Tool:
    def run(call: Call) -> Answer:
        if "project" in parameters and not call.given["project"].strip():
            raise Denied("checkpoints.bad_project", project="''")
        with shelves_of(call.workspace) as shelves:
            check_open_to_models(shelves)
            return _answer(read(shelves, call.given))

    return Tool("okf", name, parameters, run, is_read_only=True)


def _storing(kind: str, parameters: dict[str, Shape]) -> Tool:
    return Tool("okf", f"store_{kind}", parameters | {"tags?": TEXTS}, partial(_store, kind))


_ENTRY = {"project": TEXT, "content": TEXT, "description?": TEXT}
_SOURCE = {"url": TEXT, "title": TEXT, "description": TEXT, "content?": TEXT, "supersedes?": TEXT}
_OF_KIND = {"entry_type?": one_of(*KINDS)}

TOOLS = (
    _reading("search_memory", {"project?": TEXT} | _OF_KIND | {"tags?": TEXTS, "query?": TEXT}, _search),
    _storing("decision", _ENTRY | {"openspec_change_id?": TEXT}),
    _storing("fact", _ENTRY | {"confidence?": between(0, 1, "number")}),
    _storing("learning", _ENTRY),
    _storing("convention", _ENTRY),
    _storing("profile", {"project": TEXT, "content": TEXT}),
    _storing("source", _SOURCE | {"source_kind": one_of("article", "transcript", "pdf", "video", "link", "other")}),
    _reading("export_memories", {"project": TEXT} | _OF_KIND, partial(_search, most=None)),
    _reading("get_profile", {"project": TEXT} | _OF_KIND, _profile),
    _reading("list_tags", {}, _tags),
    _reading("ping", {}, _ping),
)
