"""One file as the index holds it: read without following a link, redacted, and cut into terms."""

import os
import re
import time
from itertools import takewhile
from pathlib import Path

from ...policies.secrets.filter import MARKER, redact
from ...policies.writes import kind_of
from ..commit.place import place_of
from ..folder import MAX_READ, memory_text
from ..format.lines import plain
from ..format.topic import parse
from .words import link_mark, marks, pairs, runs, singles, stems_of

GLANCING_SECONDS = 0.5

_LISTED = re.compile(r"(?i)\]\([^)]{0,1024}\.md\b|\[\[|^\s*#+ ")
_KEYWORDS = ("name", "title", "aliases", "keywords")


def text_of(folder: str, path: str) -> str:
    """Nothing for a file that the rest of dreamward would not read either."""
    *folders, name = path.split("/")
    try:
        path.encode()
        with place_of(Path(folder), folders) as place:
            data = (place.status(name).st_size <= MAX_READ and place.read(name)) or b""
        return memory_text(data)
    except (OSError, ValueError):
        return ""


def likeliest_first(folder: str, paths: list[str], wanted: str) -> list[str]:
    """Reading a file is quick beside scanning it, so a glance at each finds those that hold the rare words."""
    deadline = time.monotonic() + GLANCING_SECONDS
    words = {word[:6] for run in runs(f"{wanted[:300]} {wanted[-200:]}") for word in pairs(run) if len(word) > 1}
    scores, holders = dict.fromkeys(paths, 0.0), {word: list[str]() for word in words}
    for path in takewhile(lambda _: time.monotonic() < deadline, paths):
        for word in filter(_glance(folder, path).__contains__, words):
            holders[word].append(path)
    for holding in holders.values():
        for path in holding:
            scores[path] += 1 / len(holding)
    return sorted(paths, key=lambda path: -scores[path])


def _glance(folder: str, path: str) -> str:
    flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        with open(os.open(os.path.join(folder, path), flags), "rb", buffering=0) as file:
            return f"{path} {(file.read(4096) or b'').decode(errors='ignore')}".lower()
    except OSError:
        return ""


def parts(path: str, text: str) -> list[str]:
    """Its path, kind, title, description and body; or none, if there is nothing to find or its name is a secret."""
    kind = kind_of(path)
    if kind == "index":  # the lines that list memories would only compete with them
        text = "\n".join(line for line in plain(text).split("\n") if not _LISTED.search(line))
    if not text.strip():
        return []
    topic = parse(redact(text))
    tags = " ".join(f"#{tag}" for tag in re.findall(r"\w[\w/-]*", topic.get("tags")))
    title, description = " ".join(filter(None, (*map(topic.get, _KEYWORDS), tags))), topic.get("description")
    # Decoding a quoted or folded value can put together a secret that the file's own lines did not show.
    if redact(head := f"{path}\n\n{title}\n\n{description}") != head:
        if redact(path) != path:
            return []
        title, description = redact(title), redact(description)
    return [path, kind, title, description, topic.body.strip()]


def terms_of(files: list[list[str]]) -> list[list[str]]:
    """For the `parts` of each file, the terms of each field of the index."""
    worded = []
    for path, kind, title, description, body in files:
        names = list(dict.fromkeys(_words(f"{path[:-3]} {title}"))) if kind != "index" else []
        marked = [link_mark(path), *marks(f"{title}\n{description}\n{body}")]
        worded.append([names, _words(description), _words(body), marked])
    stems = stems_of([word for fields in worded for words in fields for word in words])
    return [[" ".join(map(stems.__getitem__, words)) for words in fields] for fields in worded]


def _words(text: str) -> list[str]:
    return [word for run in runs(MARKER.sub(" ", text)) for word in (*pairs(run), *singles(run))]
