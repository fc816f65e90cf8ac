"""What the person should know about a folder's files, though nothing needs to stop for it."""

from ..policies.secrets.filter import find_secrets, redact
from ..policies.writes import kind_of
from ..settings.messages import say
from .folder import Snapshot
from .format.index import not_loaded
from .format.links import links_in
from .format.statements import shorten
from .format.topic import parse

MAX_NAMED = 20


def index_overflow(index: str) -> list[str]:
    outside = not_loaded(index)
    names = [next((link.path for link in links_in(line) if link.path), line) for line in outside[:MAX_NAMED]]
    shown = ", ".join([*(shorten(redact(name), 60) for name in names), *["…"] * (len(outside) > MAX_NAMED)])
    return [say("memory.index_overflow", count=len(outside), names=shown)] if outside else []


def format_notes(snapshot: Snapshot) -> list[str]:
    notes = []
    for path, text in snapshot.files.items():
        if kind_of(path) == "memory" and parse(text).head is None:
            notes.append(say("memory.no_frontmatter", path=path))
        elif kind_of(path) == "memory" and not parse(text).valid:
            notes.append(say("memory.invalid_yaml", path=path))
    return notes


def secret_notes(files: dict[str, str]) -> list[str]:
    return [
        say("memory.holds_secret", path=path, line=text.count("\n", 0, secret.start) + 1, kind=secret.kind)
        for path, text in files.items()
        for secret in find_secrets(text)
    ]
