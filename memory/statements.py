"""Statements: the sentences and list items of a file, outside frontmatter and index links."""

import re
from functools import lru_cache

from ..policies.quotes import fold_text
from ..policies.writes import kind_of
from .lines import plain
from .links import LINK, entry_of
from .topic import parse

_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?)?")
_SENTENCE_END = re.compile(
    r"(?<=[。！？])|(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\b[A-Z]\.)\s+"
)
_HEADING = re.compile(r"\s{0,3}#{1,6}\s")
_LABEL = re.compile(r"[*_\s]*(why|how to apply|原因|如何应用)[*_\s]*[:：][*_\s]*", re.IGNORECASE)


def statements_of(path: str, text: str | None) -> tuple[str, ...]:
    if not text:
        return ()
    if kind_of(path) != "index":
        return sentences(parse(text).body)
    return sentences("\n".join(_index_prose(line) for line in plain(text).split("\n")))


@lru_cache(maxsize=8192)
def sentences(markdown: str) -> tuple[str, ...]:
    """Wrapped lines are joined. A line of code or of a table counts as one statement; a heading as none."""
    blocks: list[str] = []
    fenced = wrapped = False
    for line in markdown.split("\n"):
        text = _MARKER.sub("", line, count=1).strip()
        if line.lstrip().startswith(("```", "~~~")):
            fenced, text = not fenced, ""
        elif fenced:
            blocks.append(f"`{line.strip()}`")
        elif wrapped and text == line.strip() and text[:1].islower():
            blocks[-1] += f" {text}"
        elif not _HEADING.match(line):
            blocks.append(text)
        wrapped = not fenced and len(text) > 60 and text[-1] not in ".!?:。！？：|" and not _HEADING.match(line)
    parts = (part.strip() for block in blocks for part in ([block] if _is_whole(block) else _SENTENCE_END.split(block)))
    return tuple(part for part in parts if re.search(r"\w", _LABEL.sub("", part, count=1)))


@lru_cache(maxsize=32768)
def identity(statement: str) -> str:
    """Equal for two statements that differ only in case, spacing, emphasis and final punctuation."""
    return fold_text(re.sub(r"[*`]", "", statement)).rstrip(".。!;")


def summary(body: str, length: int = 120) -> str:
    """The opening of a body, for a description or an index line."""
    first = next(iter(sentences(body)), "") or next((line.strip("# ") for line in body.split("\n") if line.strip()), "")
    return shorten(LINK.sub(r"\1", first).replace("**", ""), length)


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    whole_words = text[:length].rpartition(" ")[0]
    return (whole_words if len(whole_words) > length // 2 else text[: length - 1]) + "…"


def _is_whole(block: str) -> bool:
    return block.startswith("|") or (block.startswith("`") and block.endswith("`"))


def _index_prose(line: str) -> str:
    return "" if entry_of(line) else LINK.sub(lambda link: link[0] if "://" in link[2] else link[1], line)
