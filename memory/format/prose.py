"""Cutting Markdown into sentences and headings, each with its place in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ...policies.quotes import CJK

SUPPORT = re.compile(
    r"[*_\s]*(?:(?P<why>why|reason|rationale|context|原因|为什么|理由|背景)"
    r"|how to apply|how|when to apply"
    r"|如何应用|怎么用|如何使用|应用方式|适用范围|适用场景|做法|如何执行)[*_\s]*[:：][*_\s]*",
    re.IGNORECASE,
)
"""The label of a line that only backs up a memory."""

_MARKER = re.compile(r"\s*(?:>\s*)*(?P<item>(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?)?(?P<heading>#{1,6}\s+)?")
_END = re.compile(
    r"(?<=[。！？；])|<br ?/?>|(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\b[A-Z]\.)\s"
)
_LISTED_END = re.compile(_END.pattern + r"|(?<=;)(?![^`\s]{0,40}`)")
_UNFINISHED = re.compile(r"(?:[,，、]|\b(?:the|an?|of|to|is|are|and|or|that|with|from|than|my|our))\Z")
_CODE = r"(?P<code>```.*?```|`[^`\n]*`)"
_HIDDEN = re.compile(
    rf"{_CODE}|<!--.*?(?:-->|\Z)|(?<!~)~~[^~]+~~(?!~)|<(del|s|strike)>.*?(?:</\2>|\Z)|^\[[^\]\n]*\]: (?:#|<>)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_HIDING = re.compile(rf"{_CODE}|<!--|-->|(?<!~)~~(?!~)|</?(?:del|s|strike)>", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    start: int
    end: int
    level: int
    """That of a heading, or 0."""
    support: str
    """`why` or `how` in a paragraph with such a label, or nothing."""


@dataclass
class _Block:
    start: int
    end: int
    level: int = 0
    is_code: bool = False


@lru_cache(maxsize=8192)
def pieces(markdown: str) -> tuple[Piece, ...]:
    """Wrapped lines are joined. A line of code or of a table is one piece."""
    view = _HIDING.sub(lambda found: found["code"] or " " * len(found[0]), markdown)
    found = []
    for block in _blocks(view):
        label = SUPPORT.match(view, block.start, block.end)
        support = "" if not label else "why" if label["why"] else "how"
        for start, end in _sentences(view, block):
            text = re.sub(rf"(?<=[{CJK}，、])[ \t]*\n[\s>]*(?=[{CJK}])", "", view[start:end])
            text = " ".join(line.strip(" \t>") for line in text.split("\n")) if "\n" in text else text
            if re.search(r"\w", unlabelled(text)):
                found.append(Piece(f"`{text}`" if block.is_code else text, start, end, block.level, support))
    return tuple(found)


def unlabelled(text: str) -> str:
    return text[label.end() :] if (label := SUPPORT.match(text)) else text


def shown(markdown: str) -> str:
    """Without what is commented out or struck through."""
    may_hide = any(mark in markdown for mark in ("<", "~~", "]: "))
    return _HIDDEN.sub(lambda found: found["code"] or "", markdown) if may_hide else markdown


def _blocks(view: str) -> list[_Block]:
    blocks: list[_Block] = []
    fenced, above = False, ""
    for line in re.finditer(r"(?m)^.*$", view):
        marker = _MARKER.match(line[0])
        assert marker
        text, end = line[0][marker.end() :].rstrip(), line.start() + len(line[0].rstrip())
        if line[0].lstrip().startswith(("```", "~~~")) and line[0].count("```") < 2:
            fenced, text = not fenced, ""
        elif fenced:
            blocks.append(_Block(end - len(line[0].strip()), end, is_code=True))
        elif above and text and not (marker["item"] or marker["heading"]) and _wraps(above, text):
            blocks[-1].end = end
        elif text:
            blocks.append(_Block(end - len(text), end, len((marker["heading"] or "").strip())))
        above = "" if fenced or marker["heading"] else text
    return blocks


def _wraps(above: str, line: str) -> bool:
    """Many files have a fact a line and no full stops, so a line break alone joins nothing."""
    if above[-1] in ".!?:;。！？：；|" or line[0] == "|" or SUPPORT.match(line):
        return False
    is_full = len(above) + len(re.findall(f"[{CJK}]", above)) > 60
    signs = [is_full, line[0].islower(), bool(re.search(r"[.!?](?!\S)|[。！？]", line))]
    return signs.count(True) > 1 or bool(_UNFINISHED.search(above[-8:]))


def _sentences(view: str, block: _Block) -> Iterator[tuple[int, int]]:
    """One semicolon joins two clauses, and more make a list."""
    text, at = view[block.start : block.end], 0
    is_whole = block.is_code or text.startswith("|") or (text.startswith("`") and text.endswith("`"))
    ends = () if is_whole else (_LISTED_END if re.search(r";[^.;]*;", text) else _END).finditer(text)
    for end, following in (*(found.span() for found in ends), (len(text), 0)):
        part = text[at:end]
        if stripped := part.strip(" \t\n>"):
            start = block.start + at + part.index(stripped)
            yield start, start + len(part[part.index(stripped) :].rstrip())
        at = following
