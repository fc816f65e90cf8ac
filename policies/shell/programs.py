"""The rules of `programs.toml` and `git.toml`, and sorting a command's words into flags and operands by them."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..verdict import Denied
from .plan import Flag, Operand

_PROGRAMS, _GIT = (
    tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8")) for name in ("programs.toml", "git.toml")
)
SHAPES = {role: re.compile(shape, re.DOTALL | re.ASCII) for role, shape in _PROGRAMS["shapes"].items()}
GIT_CONFIG: list[str] = _GIT["config"]
GIT_SWITCHES: list[str] = _GIT["switches"].split()

# With these, the first operand is no longer the pattern or script: it is a path.
_REPLACE_FIRST_OPERAND = ("-e", "--regexp", "--expression", "-f", "--file", "--files")
# The old spellings, such as `tail +2` and `head -3c`.
_OLD_COUNT = re.compile(r"(?:head -|tail -|tail (?=\+))(\+?\d+)([cl]?)", re.ASCII)


@dataclass(frozen=True)
class Rule:
    name: str
    switches: frozenset[str]
    takes: dict[str, str]
    attached: dict[str, str]
    or_head: list[str]
    in_place: list[str]
    operands: list[str]
    count: str
    style: str
    needs: list[str]
    operands_need: list[str]
    always: list[str]
    allows: list[str]
    denies: list[str]

    @property
    def flags(self) -> list[str]:
        return sorted(
            {*self.switches, *self.takes, *self.attached, *self.in_place},
            key=lambda flag: (flag[:2] == "--", flag.lower()),
        )

    def in_force(self, may_delete: bool, denied_programs: Sequence[str]) -> bool:
        return {self.name, self.name.split()[0]}.isdisjoint(denied_programs) and (may_delete or self.name != "rm")

    def deny(self, rule: str, **values: object) -> Denied:
        example = self.allows[0].replace("{memory}", "MEMORY_FOLDER")
        return Denied(rule, program=self.name, example=example, **values)


def _rule(name: str, entry: dict[str, Any]) -> Rule:
    tables = [entry, *(_GIT["groups"][group] for group in entry.get("like", ()))]
    if not name.startswith("git ") and name not in ("cd", "rm", "pwd", "echo", "printf"):
        tables.append(_PROGRAMS["every_program"])

    def by_role(key: str) -> dict[str, str]:
        return {flag: role for table in tables for role, flags in table.get(key, {}).items() for flag in flags.split()}

    switches = frozenset(flag for table in tables for flag in table.get("switches", "").split())
    lists = {key: entry.get(key, "").split() for key in ("needs", "operands_need", "always", "or_head", "in_place")}
    return Rule(
        name=name,
        switches=switches,
        takes=by_role("takes"),
        attached=by_role("attached"),
        operands=entry.get("operands", []),
        count=entry.get("count", ""),
        style=entry.get("style", ""),
        allows=entry["allows"],
        denies=entry["denies"],
        **lists,
    )


RULES = {name: _rule(name, entry) for name, entry in (_PROGRAMS["programs"] | _GIT["programs"]).items()}
GIT_GROUPS = {
    name: _rule(f"git {name}", group | {"allows": [], "denies": []}).flags for name, group in _GIT["groups"].items()
}


def sort_words(rule: Rule, words: Sequence[str]) -> tuple[list[Flag], list[Operand]]:
    """Flags may stand in clusters, with attached values and after operands, as the GNU tools allow."""
    flags: list[Flag] = []
    operands: list[str] = []
    dashes = None
    rest = iter(words)
    for word in rest:
        if word in rule.in_place and dashes is None and not (rule.style and flags):
            operands.append(word)
        elif rule.style == "find" and (flags or word[:1] in ("-", "(", "!", ")", ",")):
            flags.append(_flag(rule, word, None, rest))
        elif rule.style == "flags first" and operands:
            operands.append(word)
        elif word in rule.switches and dashes is None:
            flags.append(Flag(word))
        elif not (flags or operands) and dashes is None and (old := _OLD_COUNT.fullmatch(f"{rule.name} {word}")):
            flags.append(_flag(rule, "-c" if old[2] == "c" else "-n", old[1], rest))
        elif rule.name == "printf" and word == "--" and not operands and dashes is None:
            dashes = 0
        elif rule.style == "text" or dashes is not None or word == "-" or not word.startswith("-"):
            operands.append(word)
        elif word == "--":
            dashes = len(operands)
        else:
            flags += _flags(rule, word, rest)
    names = {flag.name for flag in flags}
    for needed in ([] if names & {"--help", "--version"} else rule.needs, rule.operands_need if operands else []):
        if needed and not names.intersection(needed):
            raise rule.deny("shell.needs_flag", flag=needed[0])
    roles = rule.operands
    if roles[:1] in (["pattern"], ["lines"]) and names.intersection(_REPLACE_FIRST_OPERAND):
        roles = roles[1:]
    return flags, [_operand(rule, roles, position, word, dashes) for position, word in enumerate(operands)]


def _flags(rule: Rule, word: str, rest: Iterator[str]) -> Iterator[Flag]:
    if word.startswith("--"):
        name, equals, value = word.partition("=")
        yield _flag(rule, name, value if equals else None, rest)
        return
    for found in re.finditer(r"(?s)[0-9]+|." if rule.count else "(?s).", word[1:]):
        name = f"-{found[0]}"
        if name in rule.switches:
            yield Flag(name)
        elif rule.count and found[0].isdigit():
            yield _flag(rule, rule.count, found[0], rest)
        else:
            yield _flag(rule, name, word[1 + found.end() :] or None, rest)
            return


def _flag(rule: Rule, name: str, value: str | None, rest: Iterator[str]) -> Flag:
    if value is None and (name in rule.switches or name in rule.attached):
        return Flag(name)
    role = rule.takes.get(name) or rule.attached.get(name)
    if role is None:
        raise rule.deny("shell.flag", flag=name, flags=" ".join(f for f in rule.flags if f[:2] != "--") or "-")
    if value is None and (value := next(rest, "HEAD" if name in rule.or_head else None)) is None:
        raise rule.deny("shell.value", word=name)
    flag = Flag(name, _shaped(rule, role, value), attached=name in rule.attached)
    # A value that looks like a flag stays in its flag's word, where no program can take it for one.
    return replace(flag, attached=True) if value.startswith("-") and rule.style != "find" else flag


def _operand(rule: Rule, roles: list[str], position: int, word: str, dashes: int | None) -> Operand:
    if word in rule.in_place and (dashes is None or position < dashes):
        return Operand("text", word)
    if position >= len(roles) and not (roles and roles[-1].endswith("*")):
        raise rule.deny("shell.operands", word=word)
    role = roles[min(position, len(roles) - 1)].rstrip("*")
    if role in ("revision", "object") and dashes is not None and position >= dashes:
        role = "pathspec"
    if role == "printf_format" and word.startswith("-") and dashes is None:
        raise rule.deny("shell.value", word=word)
    return _shaped(rule, role, word)


def _shaped(rule: Rule, role: str, word: str) -> Operand:
    if role in SHAPES and not SHAPES[role].fullmatch(word):
        raise rule.deny("shell.value", word=word)
    return Operand(role, word)
