"""Statements: the sentences and list items of a file, outside frontmatter and index links."""

import re
from functools import lru_cache

from ...policies.quotes import fold_text
from ...policies.writes import kind_of
from .lines import plain
from .links import LINK, USUAL_ENTRY, entry_of
from .prose import pieces
from .stamps import unstamped
from .topic import parse


def statements_of(path: str, text: str | None) -> tuple[str, ...]:
    return sentences(prose_of(path, text)) if text else ()


def prose_of(path: str, text: str) -> str:
    """A file without its frontmatter or, of an index, without its entries."""
    if kind_of(path) != "index":
        return unstamped(parse(text).body)
    rest = re.sub(r"\n\n\n+", "\n\n", USUAL_ENTRY.sub("", plain(text)))
    return "\n".join(map(_index_prose, rest.split("\n")))


def sentences(markdown: str) -> tuple[str, ...]:
    return tuple(piece.text for piece in pieces(unstamped(markdown)) if not piece.level)


@lru_cache(maxsize=32768)
def identity(statement: str) -> str:
    """Equal for two statements that differ only in case, spacing, emphasis and final punctuation."""
    return fold_text(re.sub(r"[*`]", "", statement)).rstrip(".。!;").strip()


def summary(body: str, length: int = 120) -> str:
    """The opening of a body, for a description or an index line."""
    lines = (line.strip("# ") for line in unstamped(body).split("\n") if line.strip())
    first = next(iter(sentences(body)), "") or next(lines, "")
    return shorten(LINK.sub(r"\1", first).replace("**", ""), length)


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    whole_words = text[:length].rpartition(" ")[0]
    return (whole_words if len(whole_words) > length // 2 else text[: length - 1]) + "…"


def _index_prose(line: str) -> str:
    return "" if entry_of(line) else LINK.sub(lambda link: link[0] if "://" in link[2] else link[1], line)
