"""An entry runs from its stamp to the next one. Text before the first stamp is an entry for each paragraph.

These functions give plain text. `Draft.write` saves it with the file's own line endings and byte order mark.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from ...policies.secrets.filter import redact
from ...settings.errors import DreamwardError
from ..folder import Snapshot
from ..format.lines import plain
from ..format.stamps import STAMP


@dataclass(frozen=True)
class Entry:
    stamp: str
    text: str
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)
    """Its place in the plain text, with the blank lines that follow it."""

    def __str__(self) -> str:
        return f"{self.stamp}\n{self.text}".strip("\n")

    @property
    def time(self) -> str:
        """As YYYY-MM-DD HH:MM:SS, or nothing."""
        return found[1] if (found := re.match(STAMP, self.stamp)) else ""

    def holds(self, words: str) -> bool:
        """In any case. A stamp counts only for a time of day, and a hidden secret cannot be guessed at."""
        text = str(self) if re.search(r"\d\d:\d\d:\d\d", words) else self.text
        return _folded(words) in _folded(text) and _folded(words) in _folded(redact(text))


def stamp_now(conversation: str, kind: str = "") -> str:
    name = re.sub(r"[^\w.-]", "", conversation.removeprefix("session-"))[:8] or "-"
    return f"<!-- {kind and f'{kind} '}{datetime.now():%Y-%m-%d %H:%M:%S} [{name}] -->"


def escaped(text: str) -> str:
    """No line of it can pass for a stamp."""
    return re.sub(r"(?m)^([^\S\n]*)(?=<!--.*\d\d:\d\d:\d\d)", r"\1\\", _trimmed("\n".join(text.splitlines())))


def entries_of(text: str, finely: bool = False) -> list[Entry]:
    """`finely` makes an entry of each paragraph and list item, also below a stamp."""
    text = plain(text)
    stamps = {found.start(): found[0] for found in re.finditer(STAMP, text)}
    starts = set(stamps)
    for start, end in pairwise([0, *stamps, len(text)]):
        if start < end and (finely or start not in stamps):
            paragraphs = list(_paragraphs(text, start + len(stamps.get(start, "")), end, finely))
            starts.update(paragraphs[1:] if start in stamps else paragraphs)  # the first one goes with its stamp
    return [
        Entry(stamps.get(start, "").rstrip(), _trimmed(text[start + len(stamps.get(start, "")) : end]), start, end)
        for start, end in pairwise([*sorted(starts), len(text)])
    ]


def appended(text: str, *entries: object) -> str:
    text = plain(text)
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return text + gap + "\n\n".join(map(str, entries)) + "\n" if entries else text


def without_entries(text: str, gone: Iterable[Entry]) -> str:
    """`gone` are entries of this very text."""
    text = plain(text)
    for entry in sorted(gone, key=lambda entry: -entry.start):
        before, after = text[: entry.start], text[entry.end :]
        if after:  # the last item of a list must not take the paragraph's end with it
            is_last = before and not before.endswith("\n\n") and text[: entry.end].endswith("\n\n")
            text = f"{before}\n{after}" if is_last else before + after
        else:
            text = before.rstrip("\n") + "\n" if before.strip() else ""
    return text


def text_in(folder: Snapshot, path: str) -> str:
    """A file that cannot be read is not an empty one."""
    if problem := folder.problems.get(path) or folder.problems.get(path.partition("/")[0]):
        raise DreamwardError("journal.unreadable", problem=problem)
    return plain(folder.files.get(path, ""))


def _paragraphs(text: str, start: int, end: int, by_item: bool) -> Iterator[int]:
    """Where each begins. A block of code is never split."""
    is_fenced, is_open = False, False
    for line in re.compile(r".*\n|.+").finditer(text, start, end):
        is_item = by_item and re.match(r"(?:[-*+]|\d+[.)]) ", line[0])
        if line[0].strip() and not is_fenced and (is_item or not is_open):
            yield line.start()
        is_fenced ^= line[0].lstrip().startswith(("```", "~~~")) and line[0].count("```") < 2
        is_open = bool(line[0].strip())


def _trimmed(text: str) -> str:
    """The first line keeps its indent."""
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :].rstrip()


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
