"""Importing Mindspace's conversations, each into its own folder or all into a named one. Our limits do not bind it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from ...memory.bring import Tally
from ...memory.cards.card import Card, card_file, id_from, read_card
from ...memory.cards.contexts import ACTIVE
from ...memory.cards.staging import Staging
from ...memory.draft import Draft
from ...memory.format.statements import shorten
from ...memory.locations.scopes import conversation_folder
from ...memory.run import Run
from ...memory.state.ledger import Ledger
from ...memory.state.receipts import Arrivals
from ...memory.store import Memory
from ...policies.secrets.filter import redact
from ...policies.verdict import Denied
from ...settings import places
from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ..imports.imported import Imported, import_into
from ..workspace import Workspace
from .mindspace_file import Stored
from .mindspace_topics import topics_of

PLACES = ("mindspace-session-memory/v1", "v1", ".")
"""The person may name DSH's home, the store, or the folder of its files."""


def import_mindspace(workspace: Workspace, source: Path, dry_run: bool) -> list[Imported]:
    files = next(filter(None, (sorted((source / place).glob("[!.]*.json")) for place in PLACES)), [])
    found = {file: one for file in files if file.is_file() and (one := _read(file))}
    folder = workspace.memory.folder
    if folder.parent == places.real(conversation_folder("").parent):  # the person named one conversation's
        found = {f: one for f, one in found.items() if _folder_name(one) == folder.name}
    elif workspace.location.origin not in ("own", "shared", "fixed") and any(map(_folder_name, found.values())):
        return [import_into(workspace.memory, source, lambda draft: _as_topics(draft, workspace, found), dry_run)]
    if not found:
        raise InputError("contexts.no_store", folder=source)
    return [_import(workspace, file, one, dry_run) for file, one in found.items()]


def _read(file: Path) -> Stored | str | None:
    """Or why it cannot be read. Mindspace writes a file for every conversation, and most are empty."""
    try:
        stored = Stored.model_validate(json.loads(file.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        return say("contexts.unreadable", cause=_cause(error))
    return stored if any(_entries(stored)) or stored.view.document.bridge.transition_note else None


def _folder_name(stored: Stored | str) -> str:
    return "" if isinstance(stored, str) else conversation_folder(stored.session_id).name


def _import(workspace: Workspace, file: Path, stored: Stored | str, dry_run: bool) -> Imported:
    if isinstance(stored, str):
        return Imported(file, file, Run("import", reason=stored))
    with Memory(conversation_folder(stored.session_id)) as memory:
        imported = import_into(memory, file, lambda draft: _fill(draft, memory.ledger, stored), dry_run)
    imported.run.notes[:0] = [say("contexts.imported_as", source=stored.session_id)]
    if not workspace.settings.contexts:
        imported.run.notes.append(say("contexts.off"))
    return imported


def _entries(stored: Stored) -> Iterator[tuple[str, str, Card]]:
    """The path and the file of each. Two with one id both arrive."""
    paths = set()
    for context, card in stored.cards():
        while card.path_in(context) in paths and card.id != card.section:
            card = replace(card, id=id_from(card.id))
        paths.add(card.path_in(context))
        yield card.path_in(context), card_file(card), card
    yield from ((pending.path, pending.file, pending.operation.card) for pending in stored.pending())


def _fill(draft: Draft, ledger: Ledger, stored: Stored) -> Tally:
    staging, tally = Staging(draft, "chat"), Tally()
    draft.run.conversation = stored.session_id
    _copy(staging, _entries(stored), tally, Arrivals(draft, ledger, "mindspace"))
    if ACTIVE not in draft.files:
        _enter(staging, stored, tally)
    return tally


def _as_topics(draft: Draft, workspace: Workspace, found: Mapping[Path, Stored | str]) -> Tally:
    tally, arrivals = Tally(), Arrivals(draft, workspace.memory.ledger, "mindspace")
    draft.run.notes.append(say("contexts.as_topics"))
    for file, stored in found.items():
        if isinstance(stored, str):
            tally.refused.append(file.name)
            draft.run.notes.append(f"{file.name}: {stored}")
        else:
            _copy(Staging(draft, "chat"), topics_of(stored, _entries(stored)), tally, arrivals)
    return tally


def _copy(staging: Staging, entries: Iterable[tuple[str, str, Card]], tally: Tally, arrivals: Arrivals) -> None:
    draft, notes = staging.draft, staging.draft.run.notes
    for path, text, card in entries:
        entry = shorten(redact(f"{path} {card.title}".encode(errors="replace").decode()), 100)
        if path in draft.files and read_card(card.section, "", draft.files[path]) == read_card(card.section, "", text):
            tally.identical.append(path)
            arrivals.add(path)
        elif path in draft.files or arrivals.came_before(path):
            tally.conflicting.append(path)
            notes.append(say("contexts.differs" if path in draft.files else "contexts.gone", entry=entry))
        else:
            try:
                tally.copied.append(staging.write(path, text, card))
                arrivals.add(path)
            except Denied as denial:
                tally.refused.append(path)
                notes.append(say("location.not_brought", path=entry, why=denial))


def _enter(staging: Staging, stored: Stored, tally: Tally) -> None:
    document = stored.view.document
    try:
        staging.enter(stored.session_id, document.active_mode)
    except Denied as denial:
        raise DreamwardError("person.denied", why=denial) from None
    try:
        staging.enter(stored.session_id, document.active_mode, document.bridge.transition_note)
    except Denied as denial:
        tally.refused.append(ACTIVE)
        staging.draft.run.notes.append(say("location.not_brought", path="transitionNote", why=denial))


def _cause(error: Exception) -> str:
    """Without any of the file's own text."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
    return str(getattr(error, "strerror", None) or error)
