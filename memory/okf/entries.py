"""The OKF entries of a folder, be it a vault or a project's memory, and staging one."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

from ...policies.verdict import Denied
from ...policies.writes import check_text, fold, is_blank, kind_of
from ..draft import Draft
from .entry import Entry, in_memory, in_vault, vault_text
from .vault_project import check_name


def entries_in(files: Mapping[str, str], project: str, is_vault: bool) -> list[Entry]:
    if is_vault:
        return [entry for path, text in files.items() if (entry := in_vault(path, text))]
    return [in_memory(path, text, project) for path, text in files.items() if kind_of(path) == "memory"]


def check_entry(entry: Entry) -> None:
    """One from a model."""
    check_texts(entry)
    if any(map(is_blank, [entry.title, entry.more["source_url"]] if "source_url" in entry.more else [entry.content])):
        raise Denied("checkpoints.blank")


def check_texts(entry: Entry) -> None:
    """Before anything is shortened or respelt, which could leave a secret in a form that is not recognised."""
    for text in (entry.content, entry.description, entry.title, entry.project, *entry.tags, *entry.more.values()):
        check_text("entry.md", "", text)


def now() -> str:
    return datetime.now(UTC).isoformat()


def add_to_vault(draft: Draft, entry: Entry, reserved: Collection[str] = ()) -> str:
    """Named as the vault's own tools would name it."""
    entry = replace(entry, time=entry.time or now())
    folder = "raw" if entry.kind == "source" else f"projects/{check_name(entry.project)}/{entry.kind}s"
    slug = re.sub("[^a-z0-9]+", "-", entry.heading.lower()[:50]).strip("-") or "entry"
    stem = {"fact": slug, "source": slug, "profile": "profile"}.get(entry.kind, f"{entry.time[:10]}-{slug}")
    taken = {fold(path) for path in (*draft.files, *draft.base.problems, *draft.base.others, *reserved)}
    path = f"{folder}/{stem}.md"
    if not _is_usable(draft, stem) or fold(path) in taken:
        numbered = (f"{folder}/{stem}-{number}.md" for number in count(2))
        path = next(other for other in numbered if fold(other) not in taken)
    return draft.write(path, vault_text(entry))


def _is_usable(draft: Draft, stem: str) -> bool:
    """A fact's slug may be a name that means something else, such as `agents`, `memory`, `con` or `index`."""
    return draft.is_fit_name(f"{stem}.md") and stem != "index" and kind_of(f"raw/{stem}.md") == "memory"
