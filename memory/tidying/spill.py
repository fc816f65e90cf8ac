"""Making a long index fit: the least needed lines and prose move into linked parts, and none is dropped."""

import math
import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import count

from ...policies.secrets.filter import find_secrets
from ...policies.writes import kind_of
from ...settings.messages import say
from ..draft import Draft
from ..format.index import MAX_BYTES, MAX_LINES, Indexes
from ..format.links import entry_of, link_to, links_in
from ..format.topic import parse

FILL = 0.9
"""How full the index is left, so that the next memories have room."""
NEWEST = 20
"""So many of the latest memories stay in sight whatever their type."""
LARGEST = 0.2
"""The share of the index that may move as one block. A larger one is cut, or all of it would have to leave."""
POINTERS = 20
"""The index links to so many parts. Each further part is linked from the one before it."""


class Need(IntEnum):
    """How much a block needs to stay in the part that loads."""

    PROSE = 0
    MEMORY = 1
    PERSON = 2
    CORRECTION = 3
    NEWEST = 4
    PINNED = 5
    MUST_STAY = 6


@dataclass(eq=False)
class _Block:
    """Lines that move together: an entry with its continuation, a table, a code block, a paragraph."""

    lines: list[str]
    heading: "_Block | None"


def spill(draft: Draft, indexes: Indexes) -> None:
    lines = indexes.lines[indexes.main]
    if not "".join(lines[indexes.loaded(lines) :]).strip():
        return
    blocks = [part for block in _blocks(lines) for part in _cut(block)]
    headings = {block.heading for block in blocks}
    pointers = min(2 + 2 * int(_load(lines)), POINTERS)
    room = FILL - pointers / MAX_LINES
    kept = {block for block in blocks[:1] if block.lines[0].startswith("# ") and _load(block.lines) < 0.1}
    used_lines, used_bytes = 0.0, 0.0
    for block in _by_need([block for block in blocks if block not in headings], draft):
        wanted = [new for new in (block.heading, block) if new and new not in kept]
        more_lines, more_bytes = _shares([line for new in wanted for line in new.lines])
        if max(used_lines + more_lines, used_bytes + more_bytes) <= room:
            kept.update(wanted)
            used_lines, used_bytes = used_lines + more_lines, used_bytes + more_bytes
    indexes.lines[indexes.main] = [line for block in blocks if block in kept for line in block.lines]
    _move([block for block in blocks if block not in kept and block not in headings], indexes)


def _move(blocks: list[_Block], indexes: Indexes) -> None:
    """Fill up the last part, then start new ones. A section's heading is repeated above what came from it."""
    names = (f"MEMORY-part-{number}.md" for number in count(2))
    name, last = next(names), None
    while name in indexes.lines:
        name, last = next(names), name
    part, heading = indexes.lines[last] if last else None, None
    for block in blocks:
        if part is None or (part and _load([*part, *block.lines]) > FILL):
            while name in indexes.lines:
                name = next(names)
            number = int(re.sub(r"\D", "", name))
            parent = part if part and number > POINTERS + 1 else indexes.lines[indexes.main]
            part, heading = indexes.lines.setdefault(name, []), None
            title = say("dream.part_title", number=number)
            parent.append(f"- {link_to(title, name)} — {say('dream.part_hook')}")
        if block.heading and block.heading is not heading:
            part += block.heading.lines
        part += block.lines
        heading = block.heading


def _by_need(blocks: list[_Block], draft: Draft) -> list[_Block]:
    """The most needed first and, among equals, the newest."""
    rewritten = draft.evidence.written if draft.evidence else {}
    age = {path: math.inf if path in rewritten else draft.base.modified.get(path, math.inf) for path in draft.files}
    newest = set(sorted(draft.topics(), key=lambda path: -age[path])[:NEWEST])

    def need(block: _Block) -> tuple[Need, float]:
        if find_secrets("\n".join(block.lines)):
            return Need.MUST_STAY, 0  # it would be a new secret in another file
        linked = (link.path for line in block.lines for link in links_in(line) if link.path in draft.files)
        return max(map(need_of_file, linked), default=(Need.PROSE, 0))

    def need_of_file(path: str) -> tuple[Need, float]:
        topic = parse(draft.files[path])
        if kind_of(path) == "index":
            return Need.MUST_STAY, 0
        if topic.pinned:
            return Need.PINNED, 0
        if path in newest:
            return Need.NEWEST, age[path]
        return {"feedback": Need.CORRECTION, "user": Need.PERSON}.get(topic.get("type"), Need.MEMORY), age[path]

    return sorted(blocks, key=need, reverse=True)


def _blocks(lines: list[str]) -> list[_Block]:
    blocks: list[_Block] = []
    heading, fenced, previous = None, False, ""
    for line in lines:
        is_heading = not fenced and re.match(r"#{1,6}\s", line)
        is_item = re.match(r"[-*+] |\d+[.)] ", line) or entry_of(line)
        follows_a_break = not previous.strip() or entry_of(previous) or (blocks and blocks[-1] is heading)
        if not blocks or (line[:1].strip() and not fenced and (is_heading or is_item or follows_a_break)):
            blocks.append(_Block([], None if is_heading else heading))
            heading = blocks[-1] if is_heading else heading
        blocks[-1].lines.append(line)
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        previous = line
    return blocks


def _cut(block: _Block) -> list[_Block]:
    """Each piece of a table gets its head again, and each piece of a code block its fences."""
    if _load(block.lines) <= LARGEST:
        return [block]
    lines = [part for line in block.lines for part in _folded(line)]
    head = lines[:2] if len(lines) > 2 and re.fullmatch(r"[\s:-]*\|[\s|:-]*", lines[1]) else []
    parts, fence = [list[str]()], ""
    for line in lines:
        if parts[-1] and _load([*parts[-1], line]) > LARGEST / 4:
            if fence:
                parts[-1].append(fence.lstrip()[:3])
                parts.append([fence])
            else:
                parts.append(list(head) if "|" in line else [])
        parts[-1].append(line)
        if line.lstrip().startswith(("```", "~~~")):
            fence = "" if fence else line
    if fence:
        parts[-1].append(fence.lstrip()[:3])
    block.lines = parts[0]
    return [block, *(_Block(part, block.heading) for part in parts[1:])]


def _folded(line: str) -> list[str]:
    """Only a line that no index could load is broken, after a sentence or a word where there is one."""
    if _load([line]) <= FILL - LARGEST:
        return [line]
    return re.findall(r".{1,400}\Z|.{1,400}(?:[。；！？]|[.;!?] )|.{1,400} |.{1,400}", line)


def _shares(lines: list[str]) -> tuple[float, float]:
    """How much of the line limit, and of the byte limit, these lines take."""
    return len(lines) / MAX_LINES, sum(len(line.encode()) + 2 for line in lines) / MAX_BYTES


def _load(lines: list[str]) -> float:
    return max(_shares(lines))
