"""Runs as a list shows them. What an entry costs does not grow with the folder or the history."""

from dataclasses import dataclass

from ..policies.secrets.filter import redact
from ..policies.writes import kind_of
from .format.statements import statements_of
from .run import Change, Run
from .state.ledger import Ledger


@dataclass(frozen=True)
class Gist:
    """What a run did to one file, without its secrets."""

    path: str
    op: str
    added: list[str]
    removed: list[str]


@dataclass(frozen=True)
class Entry:
    time: float
    run: Run
    """Without its changes."""
    gists: list[Gist]
    more: int
    """How many further files it changed."""


def gist_of(change: Change) -> Gist:
    path = change.path
    before, after = (dict.fromkeys(statements_of(path, redact(text or ""))) for text in (change.before, change.after))
    return Gist(path, change.op, [s for s in after if s not in before], [s for s in before if s not in after])


def entry_of(ledger: Ledger, time: float, name: str, only: str = "", most: int = 3) -> Entry:
    """`only` is the one path of interest. Otherwise an index is shown only if nothing else changed."""
    operations = {} if only else ledger.operations(name)
    paths = [only] if only else [path for path in operations if kind_of(path) != "index"] or list(operations)
    gists = [gist_of(ledger.change(name, path)) for path in paths[:most]]
    return Entry(time, ledger.record(name), gists, len(paths) - len(gists))
