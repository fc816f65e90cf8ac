"""Judging each word that names a path, by its role."""

import os
import re
from dataclasses import replace
from pathlib import Path

from .plan import Operand
from .programs import SHAPES
from .reads import Scope
from .verdict import Denied
from .writes import check_helper_deletes, is_link, memory_path


def check_operand(operand: Operand, scope: Scope, cwd: Path) -> Operand:
    """The operand with its real path filled in."""
    role, word = operand.role, operand.word
    if role in SHAPES or (word == "-" and role in ("file", "plain", "tree", "measured")):
        return operand
    if role == "target":
        return replace(operand, path=_target(word, scope, cwd))
    if role in ("pathspec", "revision", "object"):
        return _git_operand(operand, scope, cwd)
    path = scope.name(word, cwd) if role in ("name", "folder") else scope.content(word, cwd)
    if role == "plain" and path.is_dir():
        raise Denied("shell.folder", path=word)
    if role == "folder" and (word in ("", "-") or not os.path.isdir(os.path.join(cwd, word))):
        raise Denied("shell.cd_missing", path=word)
    return replace(operand, path=path)


def _target(word: str, scope: Scope, cwd: Path) -> Path:
    """Links may lead to the memory folder. Inside it, the way may hold none."""
    here = cwd
    *folders, name = word.split("/")
    for depth, folder in enumerate(folders):
        there = here / folder if folder or depth else Path("/")
        if here.is_relative_to(scope.memory) and os.path.lexists(there) and is_link(os.lstat(there)):
            raise Denied("write.link", path=folder)
        here = Path(os.path.realpath(there))
    if not here.is_relative_to(scope.memory) or name in ("", ".", ".."):
        raise Denied("shell.rm_outside", path=word)
    path = memory_path(scope.memory, (here.relative_to(scope.memory) / name).as_posix())
    check_helper_deletes(path)
    return scope.memory / path


def _git_operand(operand: Operand, scope: Scope, cwd: Path) -> Operand:
    """A word before `--` may be a revision or a path, so it must pass as a path in either case."""
    word = operand.word
    if re.match(r":(!|\^|\(exclude\))", word):
        return Operand("pathspec", word)
    revision, colon, inside = word.partition(":")
    if colon and (operand.role != "object" or not revision or "{" in revision or ".." in revision):
        raise Denied("shell.git_object", word=word)
    if colon:
        # This path is looked up in a commit, where today's links play no part.
        path = Path(os.path.normpath((cwd if inside.startswith(("./", "../")) else scope.project) / inside))
        if rule := scope.rule_against(path):
            raise Denied(rule, path=inside)
    else:
        path = scope.content(word, cwd)
    if not path.is_relative_to(scope.project):
        raise Denied("shell.git_outside", path=word)
    if colon:
        return Operand("object", word)
    is_path = operand.role == "pathspec" or os.path.lexists(os.path.join(cwd, word)) or re.search(r"[*?[]", word)
    return Operand("pathspec", word, path) if is_path else Operand("revision", word)
