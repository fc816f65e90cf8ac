"""Descriptions, headings and index entries. Most only name a subject, but some hold the only copy of a fact."""

from itertools import filterfalse

from ...policies.writes import kind_of
from ..meaning.lexicon import near
from ..meaning.reading import read
from ..meaning.tokens import without_title_case
from ..meaning.word import EXACT
from .index import hook_in
from .lines import bare_lines
from .links import entry_of
from .prose import pieces
from .statements import prose_of
from .topic import BOOKKEEPING, parse


def says_more(label: str, rest: str) -> bool:
    """Whether a label reads as a fact of its own, most of which the rest of its file lacks."""
    reading, pool = read(without_title_case(label)), read(rest).gives
    words = [word for word in reading.words if word.is_specific]
    nearby = near(pool)
    own = [word for word in words if word.share_in(pool) < 1 and (word.kind in EXACT or not word.senses & nearby)]
    size = sum(word.size for word in own)
    is_telling = reading.asserts or (len(reading.words) > 2 and any(word.kind in EXACT for word in own))
    return len(own) * 2 > len(words) and size >= (2 if is_telling else 4)


def facts_in_labels(path: str, text: str) -> list[str]:
    """The headings with nothing under them, a description without a body, and any label that says more."""
    topic, parts = parse(text), pieces(prose_of(path, text))
    rest = "\n".join(piece.text for piece in parts if not piece.level)
    facts = []
    for piece, below in zip(parts, (*parts[1:], None), strict=False):
        is_bare = below is None or 0 < below.level <= piece.level
        if piece.level and ((is_bare and len(read(piece.text).words) > 1) or says_more(piece.text, rest)):
            facts.append(piece.text)
    for field in (field for field in topic.fields if field.key not in ("name", *BOOKKEEPING)):
        is_alone = field.key == "description" and not parts
        labels = [piece.text for piece in pieces(field.value)]
        facts += [label for label in labels if is_alone or says_more(label, "\n".join([rest, *facts]))]
    return facts


def hooks_in(path: str, text: str, unless_in: str = "") -> list[tuple[str, str]]:
    """The file and the hook of each entry, if this is an index, other than the lines that `unless_in` has too."""
    lines = filterfalse(set(bare_lines(unless_in)).__contains__, bare_lines(text)) if kind_of(path) == "index" else ()
    return [(link.path, hook_in(line, link)) for line in lines if (link := entry_of(line, path))]


def entry_has_fact(title: str, hook: str) -> bool:
    """Of an entry whose file is gone. In doubt it has one, as a line too many costs little."""
    subject = read(without_title_case(title))
    if subject.asserts or says_more(title, "") or any(word.kind in ("value", "date") for word in subject.words):
        return True
    return any(word.is_specific and word.share_in(subject.gives) < 1 for word in read(hook).words)
