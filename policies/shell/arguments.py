"""Sorting a program's arguments into flags and operands, by its rule. Each gets a role, or is denied."""

import re
from collections.abc import Iterator, Sequence

from .plan import Flag, Operand
from .programs import SHAPES, Rule


def sort_words(rule: Rule, words: Sequence[str]) -> tuple[list[Flag], list[Operand]]:
    flags, leading, after_dashes = _STYLES[rule.style](rule, words)
    given = {flag.name for flag in flags}
    _check_needs(rule, given, has_operands=bool(leading or after_dashes))
    roles = rule.operands[1:] if given.intersection(rule.replace_first) else rule.operands
    operands = []
    for position, word in enumerate([*leading, *after_dashes]):
        is_after_dashes = position >= len(leading)
        if word in rule.in_place and not is_after_dashes:
            operands.append(Operand("text", word))
            continue
        role = _role_at(position, roles)
        if role is None:
            raise rule.deny("shell.operands", word=word)
        if is_after_dashes and role in ("revision", "object"):
            role = "pathspec"
        operands.append(_shaped(rule, role, word))
    return flags, operands


_Split = tuple[list[Flag], list[str], list[str]]
"""The flags, the operands before `--`, and those after it."""


def _split_as_gnu(rule: Rule, words: Sequence[str]) -> _Split:
    """Flags may stand in clusters, with attached values and, unless they must come first, after operands."""
    flags: list[Flag] = []
    operands: list[str] = []
    if words and rule.old_count and (old := re.fullmatch(rule.old_count, words[0], re.ASCII)):
        flags.append(_flag(rule, "-c" if old["unit"] == "c" else "-n", old["count"], iter(())))
        words = words[1:]
    rest = iter(words)
    for word in rest:
        if word == "--":
            return flags, operands, list(rest)
        if word in rule.switches:
            flags.append(Flag(word))
        elif word == "-" or word in rule.in_place or not word.startswith("-"):
            operands.append(word)
            if rule.style == "flags first":
                operands += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            flags.append(_flag(rule, name, value if equals else None, rest))
        else:
            flags += _cluster(rule, word[1:], rest)
    return flags, operands, []


def _split_as_find(rule: Rule, words: Sequence[str]) -> _Split:
    """Paths, and from the first test on only tests."""
    flags: list[Flag] = []
    operands = []
    rest = iter(words)
    for word in rest:
        is_test = word.startswith(("-", "(", "!", ")", ",")) and word not in rule.in_place
        if flags or is_test:
            flags.append(_flag(rule, word, None, rest))
        else:
            operands.append(word)
    return flags, operands, []


def _split_as_text(rule: Rule, words: Sequence[str]) -> _Split:
    return [], list(words), []


_STYLES = {"gnu": _split_as_gnu, "flags first": _split_as_gnu, "find": _split_as_find, "text": _split_as_text}


def _cluster(rule: Rule, letters: str, rest: Iterator[str]) -> Iterator[Flag]:
    """As in `-rnA2`. The first flag that takes a value takes what is left of the word."""
    for found in re.finditer(r"[0-9]+|." if rule.count else ".", letters, re.DOTALL):
        name = f"-{found[0]}"
        if name in rule.switches:
            yield Flag(name)
        elif rule.count and found[0].isdigit():
            yield _flag(rule, rule.count, found[0], rest)
        else:
            yield _flag(rule, name, letters[found.end() :] or None, rest)
            return


def _flag(rule: Rule, name: str, value: str | None, rest: Iterator[str]) -> Flag:
    """`value` is what stood in the flag's own word. If it needs one and has none, it takes the next word."""
    if value is None and (name in rule.switches or name in rule.attached):
        return Flag(name)
    role = rule.takes.get(name) or rule.attached.get(name)
    if role is None:
        short = " ".join(flag for flag in rule.flags if not flag.startswith("--"))
        raise rule.deny("shell.flag", flag=name, flags=short or "-")
    if value is None:
        value = next(rest, "HEAD" if name in rule.or_head else None)
    if value is None:
        raise rule.deny("shell.value", word=name)
    # A value that looks like a flag stays in its flag's word, where no program can take it for one.
    looks_like_a_flag = value.startswith("-") and rule.style != "find"
    return Flag(name, _shaped(rule, role, value), attached=name in rule.attached or looks_like_a_flag)


def _check_needs(rule: Rule, given: set[str], has_operands: bool) -> None:
    if rule.needs and given.isdisjoint([*rule.needs, "--help", "--version"]):
        raise rule.deny("shell.needs_flag", flag=rule.needs[0])
    if has_operands and rule.operands_need and given.isdisjoint(rule.operands_need):
        raise rule.deny("shell.needs_flag", flag=rule.operands_need[0])
    if rule.needs_operand and not has_operands:
        raise rule.deny("shell.value", word=rule.name)


def _role_at(position: int, roles: Sequence[str]) -> str | None:
    if position < len(roles):
        return roles[position].removesuffix("*")
    if roles and roles[-1].endswith("*"):
        return roles[-1].removesuffix("*")
    return None


def _shaped(rule: Rule, role: str, word: str) -> Operand:
    if role in SHAPES and not SHAPES[role].fullmatch(word):
        raise rule.deny("shell.value", word=word)
    return Operand(role, word)
