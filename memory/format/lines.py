"""Editing text line by line, so that the bytes of untouched lines stay as they are."""

import re
from difflib import SequenceMatcher

BOM = "\ufeff"


def split_lines(text: str) -> list[str]:
    """Lines with their endings. A lone carriage return ends one only in a file that is saved that way."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+" if _uses_returns(text) else r"[^\n]*\n|[^\n]+", text)


def _uses_returns(text: str) -> bool:
    return "\r" in text and text.count("\r") - text.count("\r\n") > text.count("\n")


def bare(line: str) -> str:
    return line.removeprefix(BOM).rstrip("\r\n")


def bare_lines(text: str) -> list[str]:
    return [bare(line) for line in split_lines(text)]


def plain(text: str) -> str:
    """Text without a byte order mark and with line feeds alone."""
    unified = text.removeprefix(BOM).replace("\r\n", "\n")
    return unified.replace("\r", "\n") if _uses_returns(text) else unified


def conform(old: str, new: str) -> str:
    """`new`, saved the way that `old` was: same byte order mark, and same ending on each line that stays."""
    if "\r\n" not in old and not _uses_returns(old) and not old.startswith(BOM):
        return new
    usual = "\r" if _uses_returns(old) else "\r\n" if old.count("\r\n") * 2 > old.count("\n") else "\n"
    saved: dict[str, list[str]] = {}
    for line in reversed(split_lines(old)):  # equal lines may end differently, so each is used once, in order
        if line.endswith(("\n", usual)):
            saved.setdefault(bare(line), []).append(line.removeprefix(BOM))
    lines = split_lines(plain(new))
    endings = _endings_of_edited(old, lines)
    for number, line in enumerate(lines):
        if line.endswith("\n"):
            lines[number] = (saved.get(bare(line)) or [bare(line) + endings.get(number, usual)]).pop()
    return old if plain(new) == plain(old) else (BOM if old.startswith(BOM) else "") + "".join(lines)


def _endings_of_edited(old: str, new: list[str]) -> dict[int, str]:
    """In a file of mixed endings, for each new line that takes an old one's place: how that one ended."""
    if not 0 < old.count("\r\n") < old.count("\n"):
        return {}
    lines, endings = split_lines(old), {}
    for tag, start, end, new_start, new_end in _compared(bare_lines(old), list(map(bare, new))).get_opcodes():
        for number, line in zip(range(new_start, new_end), lines[start:end], strict=False):
            if tag == "replace" and line.endswith("\n"):
                endings[number] = "\r\n" if line.endswith("\r\n") else "\n"
    return endings


def join_like(old: str, lines: list[str]) -> str:
    """Bare lines as a text that is saved the way `old` was."""
    return conform(old, "".join(f"{line}\n" for line in lines))


class LineConflictError(Exception):
    """A line that a change removes or rewrites is no longer there."""


def replay(before: str, after: str, current: str) -> str:
    """Make the change from `before` to `after` on a text that others have edited since."""
    if current == before:
        return after
    old, new, now = bare_lines(before), bare_lines(after), bare_lines(current)
    position = _positions(old, now)
    removed: set[int] = set()
    added: dict[int, list[str]] = {}
    theirs = set(now) - set(old)
    for tag, start, end, new_start, new_end in _compared(old, new).get_opcodes():
        if tag == "equal":
            continue
        if any(index not in position and old[index].strip() for index in range(start, end)):
            raise LineConflictError
        gone = [position[index] for index in range(start, end) if index in position]
        removed.update(gone)
        above = next((position[index] + 1 for index in reversed(range(start)) if index in position), 0)
        place = gone[0] if gone else len(now) if start == len(old) else above
        added.setdefault(place, []).extend(
            line for line in new[new_start:new_end] if not line.strip() or line not in theirs
        )
    result = []
    for index in range(len(now) + 1):
        result += added.get(index, [])
        if index < len(now) and index not in removed:
            result.append(now[index])
    return current if result == now else join_like(current, result)


def _compared(old: list[str], new: list[str]) -> SequenceMatcher[str]:
    """Matching every repeat of a line with every other takes too long in a huge file."""
    return SequenceMatcher(None, old, new, autojunk=len(new) > 2000)


def _positions(old: list[str], now: list[str]) -> dict[int, int]:
    """Where each old line stands now, even if it was moved."""
    blocks = _compared(old, now).get_matching_blocks()
    position = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    taken = set(position.values())
    free = {line: index for index, line in enumerate(now) if index not in taken and line.strip()}
    return position | {
        index: free.pop(line) for index, line in enumerate(old) if index not in position and line in free
    }
