"""The rules of `programs.toml` and `git.toml`. The header of each explains its keys."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..verdict import Denied

_Table = dict[str, Any]

_PROGRAMS = tomllib.loads(Path(__file__).with_name("programs.toml").read_text(encoding="utf-8"))
_GIT = tomllib.loads(Path(__file__).with_name("git.toml").read_text(encoding="utf-8"))
_LISTS_OF_FLAGS = ("always", "in_place", "needs", "operands_need", "or_head", "replace_first")

SHAPES = {role: re.compile(shape, re.DOTALL | re.ASCII) for role, shape in _PROGRAMS["shapes"].items()}
GIT_CONFIG: list[str] = _GIT["config"]
GIT_SWITCHES: list[str] = _GIT["switches"].split()


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One entry. A misspelt key stops the program, since it might have been a restriction."""

    name: str
    switches: frozenset[str]
    takes: dict[str, str]
    """Each flag, with the role of its value."""
    attached: dict[str, str]
    operands: Sequence[str] = ()
    style: str = "gnu"
    builtin: bool = False
    count: str = ""
    old_count: str = ""
    always: Sequence[str] = ()
    in_place: Sequence[str] = ()
    needs: Sequence[str] = ()
    needs_operand: bool = False
    operands_need: Sequence[str] = ()
    or_head: Sequence[str] = ()
    replace_first: Sequence[str] = ()
    allows: Sequence[str]
    denies: Sequence[str]

    @property
    def flags(self) -> list[str]:
        """Short ones first."""
        every = {*self.switches, *self.takes, *self.attached, *self.in_place}
        return sorted(every, key=lambda flag: (flag.startswith("--"), flag.lower(), flag.swapcase()))

    def deny(self, rule: str, **values: object) -> Denied:
        example = self.allows[0].replace("{memory}", "MEMORY_FOLDER")
        return Denied(rule, program=self.name, example=example, **values)


def rules_in_force(may_delete: bool, denied_programs: Sequence[str]) -> dict[str, Rule]:
    """A denial of `git` covers each of its commands."""
    denied = set(denied_programs) if may_delete else {"rm", *denied_programs}
    return {name: rule for name, rule in RULES.items() if name not in denied and name.split()[0] not in denied}


def _rule(name: str, entry: _Table) -> Rule:
    fields = {key: value.split() if key in _LISTS_OF_FLAGS else value for key, value in entry.items()}
    tables = [entry, *(_GIT["groups"][group] for group in fields.pop("like", ()))]
    if name in _PROGRAMS["programs"] and not entry.get("builtin"):
        tables.append(_PROGRAMS["every_program"])
    fields.update(switches=_switches(tables), takes=_roles(tables, "takes"), attached=_roles(tables, "attached"))
    return Rule(name=name, **fields)


def _switches(tables: list[_Table]) -> frozenset[str]:
    return frozenset(flag for table in tables for flag in table.get("switches", "").split())


def _roles(tables: list[_Table], key: str) -> dict[str, str]:
    return {flag: role for table in tables for role, flags in table.get(key, {}).items() for flag in flags.split()}


RULES = {name: _rule(name, entry) for name, entry in (_PROGRAMS["programs"] | _GIT["programs"]).items()}
GIT_GROUPS = {
    name: {*_switches([group]), *_roles([group], "takes"), *_roles([group], "attached")}
    for name, group in _GIT["groups"].items()
}
