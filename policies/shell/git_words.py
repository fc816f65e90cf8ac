"""Judging git's operands, each of which may be a path, a pattern, a revision or a file in a commit."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..reads import Scope
from ..verdict import Denied
from .plan import Operand

GIT_ROLES = ("pathspec", "revision", "object", "line_range")

_REVISION = r"(?:[@^]\{[^{}]*\}|[^:{}])*+"  # a colon only in braces, as in HEAD@{10:00}
_OBJECT = re.compile(rf"(?!\^)(?P<revision>{_REVISION}):(?P<path>.*)", re.DOTALL)
# :(top,exclude)PATH, or in short :/!PATH
_MAGIC = re.compile(
    r":(?:\((?P<words>(?:(?:top|exclude|glob|icase|literal),?)+)\)|(?P<signs>[/!^]+):?)(?P<path>.*)", re.DOTALL
)
# START,END:PATH, where each end is a number or a /pattern/, or :FUNCTION:PATH
_LINE_RANGE = re.compile(r"(?:(?:\d+|/[^/\\]*/)?(?:,(?:[+-]?\d+|/[^/\\]*/)?)?|:[^:\\]+):(?P<path>.+)", re.DOTALL)


def check_git_command(name: str, operands: Sequence[Operand], scope: Scope, cwd: Path) -> None:
    if not (scope.reads_project and cwd.is_relative_to(scope.project)):
        raise Denied("shell.git_outside", path=cwd)
    for operand in operands:
        if name == "git blame" and operand.word.startswith(":"):  # it takes `:!x/../y` for the file y
            raise Denied("shell.git_object", word=operand.word)


def check_git_operand(operand: Operand, scope: Scope, cwd: Path) -> Operand:
    """The operand with its role settled: `pathspec`, `revision`, `object` or `line_range`."""
    role, word = operand.role, operand.word
    if role == "line_range":
        if not (lines := _LINE_RANGE.fullmatch(word)):
            raise Denied("shell.git_object", word=word)
        return Operand(role, word, _path(lines["path"], scope, cwd))
    if magic := _MAGIC.fullmatch(word):
        return _pathspec_with_magic(magic, scope, cwd)
    if os.path.lexists(os.path.join(cwd, word)):
        return _pathspec(word, scope, cwd)
    if not re.fullmatch("[^:]*" if role == "pathspec" else _REVISION, word):
        return _object(operand, scope, cwd)
    if role == "pathspec" or re.search(r"[*?[]", word) or scope.rule_against(cwd / word) == "read.credential":
        return _pathspec(word, scope, cwd)
    scope.name(word, cwd)
    return Operand("revision", word)


def commit_of(operand: Operand) -> str:
    """What stands before the path of an `object`: nothing for the index."""
    found = _OBJECT.fullmatch(operand.word)
    assert found
    return found["revision"]


def _path(word: str, scope: Scope, cwd: Path, is_read: bool = True) -> Path:
    """git follows no link, so it is given the path as written, once that and the real one have passed."""
    real = scope.content(word, cwd) if is_read else scope.name(word, cwd)
    if not real.is_relative_to(scope.project):
        raise Denied("shell.git_outside", path=word)
    written = Path(os.path.normpath(cwd / word))
    return written if written.is_relative_to(scope.project) else real


def _pathspec(word: str, scope: Scope, cwd: Path) -> Operand:
    """It is spelt anew from the checked path."""
    path = _path(word, scope, cwd)
    spelt = os.path.relpath(path, cwd)
    if spelt.startswith(":"):  # or it would be magic
        spelt = f"./{spelt}"
    return Operand("pathspec", f"{spelt}/" if word.endswith("/") else spelt, path)


def _pathspec_with_magic(found: re.Match[str], scope: Scope, cwd: Path) -> Operand:
    """To leave a file out, only its name has to be readable."""
    if found["words"]:
        kinds = set(found["words"].split(",")) - {""}
    else:
        kinds = {"top" if sign == "/" else "exclude" for sign in found["signs"]}
    path = _path(found["path"], scope, scope.project if "top" in kinds else cwd, is_read="exclude" not in kinds)
    below = "/".join(path.relative_to(scope.project).parts)
    return Operand("pathspec", f":({','.join(sorted(kinds | {'top'}))}){below}")


def _object(operand: Operand, scope: Scope, cwd: Path) -> Operand:
    """`REV:PATH` is looked up in a commit, where today's links play no part."""
    found = _OBJECT.fullmatch(operand.word)
    if operand.role != "object" or not found or ".." in found["revision"]:
        raise Denied("shell.git_object", word=operand.word)
    inside = found["path"]
    path = Path(os.path.normpath((cwd if inside.startswith(("./", "../")) else scope.project) / inside))
    if not path.is_relative_to(scope.project):
        raise Denied("shell.git_outside", path=operand.word)
    if rule := scope.rule_against(path, path.is_dir()):
        raise Denied(rule, path=inside)
    # git would read these as a range, a parent or a reflog entry of something that was not judged.
    if re.search(r"[:^]|@\{|[^/]\.\.|\.\.[^/]", inside) and not os.path.lexists(path):
        raise Denied("shell.git_object", word=operand.word)
    return Operand("object", operand.word, path)
