"""The main model's entries. Each is one run, through the same policy and review as its other writes."""

from dataclasses import dataclass, replace

from ...memory.draft import Draft
from ...memory.format.naming import add_entry
from ...memory.format.topic import carry_fields, parse
from ...memory.okf.entries import check_entry, entries_in, now
from ...memory.okf.entry import Entry, amended, topic_text, vault_text
from ...memory.okf.vault import canonical
from ...memory.okf.vault_project import check_name
from ...memory.run import Run
from ...policies.verdict import Denied
from ..main_model import as_the_model
from .known import Known
from .shelves import Shelves


@dataclass
class Stored:
    entry: Entry
    """As it stands afterwards."""
    run: Run
    created: bool = False
    updated: bool = False


def store(shelves: Shelves, entry: Entry, conversation: str, create_only: bool) -> Stored:
    stored = Stored(entry, Run(""))

    def fill(draft: Draft) -> None:
        check_entry(entry)
        project = "" if entry.kind == "source" else check_name(entry.project)
        new = replace(entry, project=project, tags=canonical(entry.tags, shelves.vocabulary), time=now())
        old = next((one for one in _entries(shelves, draft) if one.is_typed and one.identity == new.identity), None)
        old = old or (None if create_only else _in_other_words(shelves, draft, new))
        if create_only and not old and new.kind == "profile" and (theirs := shelves.stored_profile(project)):
            raise Denied("mcp.create_only", path=theirs.path)
        if old and (text := _renewed(shelves, draft, old, new)) != draft.files[old.path]:
            if create_only:
                raise Denied("mcp.create_only", path=old.path)
            draft.write(old.path, text)
        path = old.path if old else add_entry(draft, new, shelves.project, shelves.held_paths())
        stored.created, stored.updated = not old, bool(old) and new.kind != "source" and not create_only
        stored.entry = next((one for one in _entries(shelves, draft) if one.path == path), new)

    stored.run = as_the_model(shelves.target.memory, f"store_{entry.kind}", conversation, fill)
    return stored


def _entries(shelves: Shelves, draft: Draft) -> list[Entry]:
    return entries_in(draft.files, shelves.project, bool(draft.vault_project))


def _in_other_words(shelves: Shelves, draft: Draft, new: Entry) -> Entry | None:
    """A memory in the destination that says this and no more, as when extraction came first."""
    if draft.vault_project or new.kind == "profile" or not shelves.is_ours(new):
        return None
    ours = [
        one for one in _entries(shelves, draft) if shelves.is_ours(one) and (one.kind == new.kind or not one.is_typed)
    ]
    twins = (one for one in ours if Known([one]).has(new.content) and Known([new]).has(one.content))
    free = (one for one in twins if not parse(draft.files[one.path]).pinned)
    return next(free, None) if Known(ours).has(new.content) else None


def _renewed(shelves: Shelves, draft: Draft, old: Entry, new: Entry) -> str:
    """A profile is replaced, a source stays, and any other entry gains the new kind, tags and values."""
    text, is_vault = draft.files[old.path], bool(draft.vault_project)
    if new.kind == "source":
        return text
    if new.kind == "profile" and (new.content.strip(), new.tags) != (old.content, old.tags):
        name = parse(text).get("name") or "profile"
        fresh = vault_text(new) if is_vault else topic_text(new, name, shelves.project)
        return carry_fields(text, fresh)
    tags = [tag for tag in new.tags if tag not in canonical(old.tags, shelves.vocabulary)]
    more = {key: value for key, value in new.more.items() if old.more.get(key) != value}
    more |= {} if old.is_typed else {"entry_type": new.kind}
    return amended(text, [*old.tags, *tags] if tags else [], more, is_vault)
