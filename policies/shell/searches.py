"""The verdict on `grep -r` and `rg`. Neither walks a folder itself: the sandbox hands it the readable files."""

import os
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from ..reads import Scope
from ..verdict import Denied
from ..wildcards import expand_braces, git_patterns
from .plan import Operand, Stage

MAX_FILES = 10_000
GLOBS = ("-g", "--glob", "--iglob")


def searched_folders(stage: Stage, piped: bool) -> list[Operand]:
    """The operands that stand for all the files in them. Without any, a search starts here."""
    recurses = stage.has("-r", "--recursive") or "recurse" in stage.values("-d", "--directories")
    is_search = stage.rule == "rg" or (stage.rule == "grep" and recurses)
    if not is_search or stage.has("--help", "--version", "--type-list"):
        return []
    trees = [operand for operand in stage.operands if operand.role == "tree"]
    reads_its_input = stage.rule == "rg" and (piped or stage.stdin) and not stage.has("--files")
    if trees or reads_its_input:
        return [operand for operand in trees if operand.path and operand.path.is_dir()]
    return [Operand("tree", "", stage.cwd)]


def check_selection(stage: Stage, scope: Scope, piped: bool) -> None:
    """A search that asks for unreadable files is refused, and not silently narrowed."""
    globs = [glob for glob in stage.values(*GLOBS, "--include") if not glob.startswith("!")]
    globs += [added.partition(":")[2] for added in stage.values("--type-add")]
    for folder in searched_folders(stage, piped):
        assert folder.path
        if not folder.word:  # no operand names it, so it has not been judged yet
            scope.content(".", stage.cwd)
        if globs:
            _check_globs(globs, matcher(globs, stage), folder.path, scope)


def matcher(globs: list[str], stage: Stage) -> Callable[[str], bool]:
    fold = str.lower if stage.has("--iglob", "--glob-case-insensitive") else str
    patterns = git_patterns(fold(choice) for glob in globs for choice in expand_braces(glob))
    return lambda path: patterns.match_file(fold(path))


def _check_globs(globs: list[str], matches: Callable[[str], bool], folder: Path, scope: Scope) -> None:
    hidden: list[Path] = []
    readable = {path.name for path in islice(scope.walk(folder, hidden), MAX_FILES)}
    # Only for a whole name is an unreadable folder looked into: `*.py` is not refused for what `.venv` holds.
    missing = {glob for glob in globs if not re.search(r"[*?[{/]", glob)} - readable
    for path in hidden:
        below, is_folder = path.relative_to(folder).as_posix(), path.is_dir()
        is_entered = any(f"/{below}/" in f"/{glob}" for glob in globs)
        if is_entered or matches(f"{below}/" if is_folder else below) or _holds_any(path, missing):
            raise Denied(scope.rule_against(path, is_folder), path=path.name)


def _holds_any(folder: Path, names: set[str]) -> bool:
    if not names or folder.is_symlink():
        return False
    return any(names.intersection(files) for _, _, files in islice(os.walk(folder), 200))
