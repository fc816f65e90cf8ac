"""A change as the rows of a diff, with the words that differ marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from markupsafe import Markup, escape

from ..memory.format.lines import bare_lines
from ..memory.format.topic import parse
from ..policies.secrets.filter import redact
from .text import unhidden

CONTEXT = 2
LONGEST_COMPARED = 2000
_WORDS = re.compile(r"[a-zA-Z0-9_À-ɏ]+|.")


@dataclass(frozen=True)
class Row:
    kind: str
    """`same`, `removed`, `added`, or `gap` for lines that are left out."""
    html: Markup
    in_frontmatter: bool = False


def rows_of(before: str | None, after: str | None) -> Iterator[Row]:
    """Whole files are redacted before they are compared, as a secret may be known only by the lines around it."""
    (old, old_head), (new, new_head) = _lines(before), _lines(after)
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT)):
        if number:
            yield Row("gap", Markup("⋯"))
        for tag, start, end, new_start, new_end in group:
            if tag == "equal":
                yield from (Row("same", escape(old[at]), at < old_head) for at in range(start, end))
                continue
            for at in range(start, end):
                partner = new_start + at - start
                other = new[partner] if partner < new_end else ""
                yield Row("removed", _marked(old[at], other), at < old_head)
            for at in range(new_start, new_end):
                partner = start + at - new_start
                other = old[partner] if partner < end else ""
                yield Row("added", _marked(new[at], other), at < new_head)


def _lines(text: str | None) -> tuple[list[str], int]:
    """And how many of them are frontmatter."""
    head = parse(text := redact(text or "")).head
    return list(map(unhidden, bare_lines(text))), 0 if head is None else len(head) + 2


def _marked(line: str, other: str) -> Markup:
    if not other or max(len(line), len(other)) > LONGEST_COMPARED:
        return escape(line)
    words = _WORDS.findall(line)
    matcher = SequenceMatcher(None, words, _WORDS.findall(other), autojunk=False)
    if matcher.ratio() < 0.6:
        return escape(line)
    pieces = [(tag, "".join(words[start:end])) for tag, start, end, _, _ in matcher.get_opcodes() if start < end]
    html = Markup().join(text if tag == "equal" else Markup("<mark>{}</mark>").format(text) for tag, text in pieces)
    return html.replace(Markup("</mark> <mark>"), " ")
