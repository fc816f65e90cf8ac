"""Judging each word that names a path, by its role."""

import os
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from ..reads import Scope
from ..verdict import Denied
from ..writes import check_helper_deletes, is_link, memory_path
from .git_words import GIT_ROLES, check_git_operand
from .plan import Operand
from .programs import SHAPES


def check_operand(operand: Operand, scope: Scope, cwd: Path, among_matches: Container[str] = ()) -> Operand:
    """The operand with its real path filled in. `among_matches` are words that a wildcard gave, beside others."""
    role, word = operand.role, operand.word
    if role in SHAPES or (word == "-" and role in ("file", "plain", "tree", "measured")):
        return operand
    if role == "target":
        return replace(operand, path=_target(word, scope, cwd))
    if word in among_matches and role != "plain":
        # As `src/*` gives `src/__pycache__`. No program is let into a folder, and a search passes over this one.
        path = scope.name(word, cwd)
        if path.is_dir() and scope.rule_against(path, is_folder=True) == "read.ignored":
            return Operand("pathspec" if role in GIT_ROLES else role, word, path)
    if role in GIT_ROLES:
        return check_git_operand(operand, scope, cwd)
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
