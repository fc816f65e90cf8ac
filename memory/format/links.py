"""Markdown links, as indexes and topic files write them."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

LINK = re.compile(r"(?<!\\)\[((?:[^\[\]\n\\]|\\.|\[[^\[\]\n]*\])*)\]\((<[^<>\n]*>|(?:[^()\n]|\([^()\n]*\))*)\)")
WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)([|#][^\[\]\n]*)?\]\]")
USUAL_ENTRY = re.compile(r"^[-*+] \[[^\[\]\n\\]*\]\((?:\w[\w.-]*/)*\w[\w.-]*\.md\).*", re.MULTILINE)
"""Most of the lines for which `entry_of` holds, and no others. It finds them in a long index all at once."""
_ENTRY = re.compile(r"\s*+(?:[-*+]|\d+[.)])?\s*+[*_]{0,2}\Z")
_BARE_NAME = re.compile(r"\w[\w.-]*")


@dataclass(frozen=True, slots=True)
class Link:
    title: str
    path: str
    """Relative to the memory folder. Empty for an address, or for a place outside the folder."""
    start: int
    end: int


def links_in(line: str, file: str = "") -> tuple[Link, ...]:
    """The links on one line of `file`, other than those in code spans."""
    coded = {at for span in re.finditer(r"`[^`]*`", line) for at in range(*span.span())} if "`" in line else ()
    return tuple(
        Link(found[1], _resolve(found[2], file), *found.span())
        for found in LINK.finditer(line)
        if found.start() not in coded
    )


def entry_of(line: str, file: str = "") -> Link | None:
    """The link of an index entry: a line that opens with a link to a Markdown file of the folder."""
    links = links_in(line, file)
    return (
        links[0] if links and links[0].path.lower().endswith(".md") and _ENTRY.match(line[: links[0].start]) else None
    )


def is_sole_entry(line: str, link: Link, file: str = "") -> bool:
    """Whether the line is this link's entry and has no other. A line of many links is not read again for each."""
    return bool(_ENTRY.match(line, 0, link.start) and entry_of(line, file)) and len(links_in(line, file)) == 1


def link_to(title: str, path: str) -> str:
    target = re.sub(r"[%\s()#<>]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), path)
    return f"[{re.sub(r'[][]', '', title).replace(chr(92), '/')}]({target})"


def same_name(path: str) -> str:
    """Editors and file systems disagree on composed accents, and on Windows and macOS on case."""
    return unicodedata.normalize("NFC", path).casefold()


def may_link(line: str, names: Iterable[str]) -> bool:
    """Far quicker than reading the links, and never wrong when it says no. Give `same_name`s, without folders."""
    return any(map(same_name(unquote(line) if "%" in line else line).__contains__, names))


def _resolve(target: str, file: str) -> str:
    if "/" not in file and _BARE_NAME.fullmatch(target):
        return target
    target = re.sub(r"""(?<!\s)\s++(".{0,500}"|'.{0,500}')$""", "", target.strip()).removeprefix("<").removesuffix(">")
    target = unquote(target.partition("#")[0]).replace("\\", "/")
    if not target or re.match(r"[A-Za-z][\w+.-]*:|[/~]", target):
        return ""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(file), target))
    return "" if path.split("/")[0] == ".." else path
