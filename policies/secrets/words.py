"""The odd words of a text, and what stands around each: the input of the cues in `rules.toml`."""

import re
from collections.abc import Iterator

HERE = "\0"  # stands for the word in its surroundings; no scanned text holds it

# A word ends at white space, quotes, other scripts and any of , : ; < = > |
_WORD = re.compile(r"[!#-&(-+\--9?-_a-{}~]{6,}")
_ODD = re.compile(
    r"^[0-9]+$|[A-Za-z][^A-Za-z]{0,3}[0-9]|[0-9][^A-Za-z]{0,3}[A-Za-z]|[A-Za-z][!@#$%^&*]|[a-z][A-Z][a-z]{0,2}[A-Z]"
)
_OWNER = re.compile(r"[A-Za-z][a-z0-9_.@-]{0,30}/(?=[^/]{6,40}$)")  # as in admin/hunter2
_ITEM = re.compile(r"\s*(?:[-*+|>]|\d+[.)]|[^:：=]{1,30}[:：=]\s*\S+$)")
_LABELLED = re.compile(r"(?![\W_]*+(?i:value))[^:：=]{3,30}[:：=] ?[^\s|>]")
_CELL = re.compile(r"[|,\t]")
_BEFORE, _AFTER, _ABOVE = 120, 80, 3000


def odd_words(text: str) -> Iterator[tuple[int, int]]:
    """Where the words stand that hold a digit, a symbol or restless capitals."""
    for word in _WORD.finditer(text):
        if _ODD.search(word[0]):
            yield word.span()
            if owner := _OWNER.match(word[0]):
                yield word.start() + owner.end(), word.end()


def surroundings(text: str, start: int, end: int) -> str:
    """The word's line after the lines that introduce it. In a table, its column's heading becomes its label."""
    *above, before = text[max(0, start - _ABOVE) : start].split("\n")
    after = text[end : end + _AFTER].partition("\n")[0]
    if heading := _heading(above, before, after):
        return f"{before[-_BEFORE:]}\t{heading}: {HERE}{after}"
    lead = []
    if len(before) < _BEFORE / 2:  # the line above, and the one that opens the list
        lines = [line for line in above[-20:] if line.strip() and not line.lstrip().startswith("```")]
        lead = lines[-1:]
        if lead and _ITEM.match(lead[0]) and _ITEM.match(before + HERE):
            if _LABELLED.match(lead[0]) and _LABELLED.match(before + HERE):  # each speaks of its own thing
                lead = []
            lead[:0] = [line for line in lines if not _ITEM.match(line)][-1:]
    return "\n".join([*(line[-_BEFORE:] for line in lead), f"{before[-_BEFORE:]}{HERE}{after}"])


def _heading(above: list[str], before: str, after: str) -> str:
    """The heading of a Markdown, CSV or TSV column, if the word fills a cell."""
    row = before.rstrip(" `*\"'")
    bar = row[-1:]
    if not _CELL.match(bar) or (bar == "," and ", " in before + after):
        return ""
    top = ""
    for line in reversed(above):
        if line.count(bar) < row.count(bar):
            break
        top = line
    return top.split(bar)[row.count(bar)].strip(" `*\"'\r")[:40] if top else ""
