"""Judging git's operands, each of which may be a path, a pattern, a revision or a file in a commit."""

import os
import re
from pathlib import Path

from ..reads import Scope
from ..verdict import Denied
from .plan import Operand

GIT_ROLES = ("pathspec", "revision", "object", "line_range")

_REVISION = r"(?:[@^]\{[^{}]*\}|[^:{}])*+"
_OBJECT = re.compile(rf"(?!\^)({_REVISION}):(.*)", re.DOTALL)
_MAGIC = re.compile(r":(?:\(((?:(?:top|exclude|glob|icase|literal),?)+)\)|([/!^]+):?)(.*)", re.DOTALL)
_LINE_RANGE = re.compile(r"(?:(?:\d+|/[^/\\]*/)?(?:,(?:[+-]?\d+|/[^/\\]*/)?)?|:[^:\\]+):(.+)", re.DOTALL)


def check_git_operand(operand: Operand, scope: Scope, cwd: Path) -> Operand:
    """The operand with its role settled: `pathspec`, `revision`, `object` or `line_range`."""
    role, word = operand.role, operand.word
    if role == "line_range":
        if not (lines := _LINE_RANGE.fullmatch(word)):
            raise Denied("shell.git_object", word=word)
        return Operand(role, word, _path(lines[1], scope, cwd))
    if magic := _MAGIC.fullmatch(word):
        return _pathspec_with_magic(magic, scope, cwd)
    exists = os.path.lexists(os.path.join(cwd, word))
    if not exists and not re.fullmatch(_REVISION if role in ("revision", "object") else "[^:]*", word):
        return _object(operand, scope, cwd)
    if exists or role == "pathspec" or re.search(r"[*?[]", word) or scope.rule_against(cwd / word) == "read.credential":
        path = _path(word, scope, cwd)
        return Operand("pathspec", re.sub("^:", "./:", os.path.relpath(path, cwd)) + "/" * word.endswith("/"), path)
    scope.name(word, cwd)
    return Operand("revision", word)


def commit_of(operand: Operand) -> str:
    """What stands before the path of an `object`: nothing for the index."""
    return next(iter(_OBJECT.findall(operand.word)), [operand.word])[0]


def _path(word: str, scope: Scope, cwd: Path, is_read: bool = True) -> Path:
    """git follows no link, so it is given the path as written, once that and the real one have passed."""
    real = scope.content(word, cwd) if is_read else scope.name(word, cwd)
    if not real.is_relative_to(scope.project):
        raise Denied("shell.git_outside", path=word)
    written = Path(os.path.normpath(cwd / word))
    return written if written.is_relative_to(scope.project) else real


def _pathspec_with_magic(found: re.Match[str], scope: Scope, cwd: Path) -> Operand:
    """It is spelt anew from the checked path. To leave a file out, only its name has to be readable."""
    kinds = {*(found[1] or "").split(","), *("top" if sign == "/" else "exclude" for sign in found[2] or "")} - {""}
    path = _path(found[3], scope, scope.project if "top" in kinds else cwd, is_read="exclude" not in kinds)
    below = "/".join(path.relative_to(scope.project).parts)
    return Operand("pathspec", f":({','.join(sorted(kinds | {'top'}))}){below}")


def _object(operand: Operand, scope: Scope, cwd: Path) -> Operand:
    """`REV:PATH` is looked up in a commit, where today's links play no part."""
    found = _OBJECT.fullmatch(operand.word)
    if operand.role != "object" or not found or ".." in found[1]:
        raise Denied("shell.git_object", word=operand.word)
    inside = found[2]
    path = Path(os.path.normpath((cwd if inside.startswith(("./", "../")) else scope.project) / inside))
    if not path.is_relative_to(scope.project):
        raise Denied("shell.git_outside", path=operand.word)
    if rule := scope.rule_against(path, path.is_dir()):
        raise Denied(rule, path=inside)
    # git would read these as a range, a parent or a reflog entry of something that was not judged.
    if re.search(r"[:^]|@\{|[^/]\.\.|\.\.[^/]", inside) and not os.path.lexists(path):
        raise Denied("shell.git_object", word=operand.word)
    return Operand("object", operand.word, path)
