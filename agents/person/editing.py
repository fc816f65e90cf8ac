"""The person's own edit of one file, and pinning it."""

import re
from collections.abc import Callable

from ...memory.draft import Draft
from ...memory.format.lines import plain
from ...memory.format.topic import parse, set_field, with_head
from ...memory.masks import masked, unmasked, version_of
from ...memory.run import Run
from ...memory.store import Memory
from ...policies.verdict import Denied
from ...policies.writes import is_blank
from .by_hand import as_person


def edit(memory: Memory, path: str, text: str, version: str) -> Run:
    """`text` is the masked file as it was edited, and `version` that of the file when the editor was opened."""

    def changed(old: str | None) -> str:
        if version_of(old) != version:
            raise Denied("page.edited_meanwhile", path=path)
        if is_blank(text):
            raise Denied("page.blank")
        if old and text.splitlines() == plain(masked(old)).splitlines():  # a browser changes line ends
            return old
        return unmasked(text, old or "")

    return _rewrite(memory, "edit", path, changed)


def pin(memory: Memory, path: str, pinned: bool) -> Run:
    def changed(old: str | None) -> str:
        if old is None:
            raise Denied("write.missing", path=path)
        if pinned:
            return set_field(old, "pinned", True)
        while field := (topic := parse(old)).field("pinned"):
            head = list(topic.head or ())
            old = with_head(old, head[: field.start] + head[field.start + len(field.lines) :])
        return re.sub(r"\A(\ufeff?)---(\r?\n)---\2\2?", r"\1", old)  # frontmatter that only held the pin

    return _rewrite(memory, "pin" if pinned else "unpin", path, changed)


def _rewrite(memory: Memory, command: str, path: str, changed: Callable[[str | None], str]) -> Run:
    def fill(draft: Draft) -> None:
        draft.write(path, changed(draft.files.get(draft.path(path))))

    return as_person(memory, command, fill)
