"""Adding to and removing from valid JSON text, with every other byte left as the person wrote it."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

Route = Sequence[str | int]

_BLANK = re.compile(r"[\s\ufeff]*")
_BETWEEN = re.compile(r"\s*[,:]?\s*")
_read = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def appended(text: str, route: Route, value: object) -> str:
    """The route's last step is the new key. For a list it is ignored."""
    opening = _start_of(text, route[:-1])
    members = _members(text, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := re.search(r"\n([ \t]+)", text)) else "  "
    if members:
        lead = text[opening + 1 : members[0].start]
    else:
        line = text[text.rfind("\n", 0, opening) + 1 : opening]
        lead = newline + line[: len(line) - len(line.lstrip(" \t"))] + unit
    name = f"{json.dumps(route[-1])}: " if text[opening] == "{" else ""
    body = json.dumps(value, ensure_ascii=False, indent=unit if "\n" in lead else None)
    new = lead + name + body.replace("\n", newline + lead.rpartition("\n")[2])
    if members:
        return f"{text[: members[-1].end]},{new}{text[members[-1].end :]}"
    inside = text[opening + 1 : _read(text, opening)[1] - 1]
    return text[: opening + 1] + new + ("" if inside else lead.removesuffix(unit)) + text[opening + 1 :]


def written(text: str, route: Route) -> str:
    start = _start_of(text, route)
    return text[start : _read(text, start)[1]]


def replaced(text: str, route: Route, value: object, as_written: str = "") -> str:
    start = _start_of(text, route)
    return text[:start] + (as_written or json.dumps(value, ensure_ascii=False)) + text[_read(text, start)[1] :]


def removed(text: str, route: Route) -> str:
    opening = _start_of(text, route[:-1])
    members = _members(text, opening)
    at = [member.key for member in members].index(route[-1])
    if len(members) == 1:
        return text[: opening + 1] + text[_read(text, opening)[1] - 1 :]
    start, end = (members[at - 1].end, members[at].end) if at else (members[0].start, members[1].start)
    return text[:start] + text[end:]


def _start_of(text: str, route: Route) -> int:
    at = _past(_BLANK, text, 0)
    for step in route:
        at = next(member.value for member in _members(text, at) if member.key == step)
    return at


def _members(text: str, opening: int) -> list[Member]:
    members: list[Member] = []
    at = _past(_BLANK, text, opening + 1)
    while text[at] not in "]}":
        key, value = _read(text, at) if text[opening] == "{" else (len(members), at)
        value = _past(_BETWEEN, text, value)
        members.append(Member(key, at, value, _read(text, value)[1]))
        at = _past(_BETWEEN, text, members[-1].end)
    return members


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    return next(pattern.finditer(text, at)).end()
