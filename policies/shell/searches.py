"""Which files `grep -r` and `rg` search. Neither program walks a folder itself: it is handed a checked list."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from ..reads import Scope
from ..verdict import Denied
from ..wildcards import git_patterns
from .plan import Operand, Stage

MAX_FILES = 10_000
GLOBS = ("-g", "--glob", "--iglob")

_SLASH = re.compile("/")


def searched_folders(stage: Stage, piped: bool) -> list[Operand]:
    """The operands that stand for all the files in them. Without any, a search starts here."""
    recurses = stage.has("-r", "--recursive") or "recurse" in stage.values("-d", "--directories")
    if not (stage.rule == "rg" or (stage.rule == "grep" and recurses)) or stage.asks_for_help:
        return []
    trees = [operand for operand in stage.operands if operand.role == "tree"]
    if trees or (stage.rule == "rg" and (piped or stage.stdin) and not stage.has("--files")):
        return [operand for operand in trees if operand.path and operand.path.is_dir()]
    return [Operand("tree", "", stage.cwd)]


def check_selection(stage: Stage, scope: Scope, piped: bool) -> None:
    """A search that asks for unreadable files is refused, and not silently narrowed."""
    globs = [glob for glob in stage.values(*GLOBS, "--include") if not glob.startswith("!")]
    globs += [added.partition(":")[2] for added in stage.values("--type-add")]
    for folder in searched_folders(stage, piped):
        assert folder.path
        if not folder.word:
            scope.content(".", stage.cwd)
        if not globs:
            continue
        hidden: list[Path] = []
        readable = {path.name for path in islice(scope.walk(folder.path, hidden), MAX_FILES)}
        # Whole names that no readable file has. `*.py` is not refused for what an ignored `.venv` holds.
        missing = {glob for glob in globs if not re.search(r"[*?[{/]", glob)} - readable
        matches = _matcher(globs, stage)
        for path in hidden:
            below = path.relative_to(folder.path).as_posix()
            is_entered = any(f"/{below}/" in f"/{glob}" for glob in globs)
            inside = islice(os.walk(path), 200) if missing and not path.is_symlink() else ()
            if is_entered or matches(below + "/" * path.is_dir()) or any(missing & {*files} for *_, files in inside):
                raise Denied(scope.rule_against(path, path.is_dir()), path=path.name)


def files_to_search(stage: Stage, folder: Operand, scope: Scope, types: dict[str, list[str]]) -> Iterator[Operand]:
    """The readable files in a folder that pass the search's own filters. `types` are rg's, as globs."""
    assert folder.path
    globs = stage.values(*GLOBS)
    wanted = [glob for glob in globs if not glob.startswith("!")]
    typed = [glob for name in stage.values("-t", "--type") for glob in types.get(name, [])]
    unwanted = [glob[1:] for glob in globs if glob.startswith("!")] + [".*"] * (stage.rule == "rg" and not wanted)
    unwanted += [glob for name in stage.values("-T", "--type-not") for glob in types.get(name, [])]
    skipped = [glob.removeprefix("./").rstrip("/") for glob in stage.values("--exclude-dir")]
    unwanted += [f"{glob}/" for glob in skipped]
    if folder.word not in ("", ".") and any(fnmatchcase(Path(folder.word).name, glob) for glob in skipped):
        return
    is_wanted, is_typed, is_unwanted = (_matcher(some, stage) for some in (wanted, typed, unwanted))
    depth = min(map(int, filter(str.isdigit, stage.values("--max-depth", "--maxdepth"))), default=999)
    largest = min(map(_bytes, stage.values("--max-filesize")), default=None)
    for path in scope.walk(folder.path):
        below = path.relative_to(folder.path).as_posix()
        word = f"{folder.word.rstrip('/')}/{below}" if folder.word else below
        names = [below, word.removeprefix("./")]
        above = [name[: slash.end()] for name in names for slash in _SLASH.finditer(name, len(name) - len(below))]
        if (
            any(fnmatchcase(path.name, glob) for glob in stage.values("--include") or ["*"])
            and (not wanted or any(map(is_wanted, names)))
            and (not stage.has("-t", "--type") or is_typed(below))
            and not any(map(is_unwanted, names + above))
            and below.count("/") < depth
            and (largest is None or path.stat().st_size <= largest)
        ):
            yield Operand("file", word, path)


def _bytes(size: str) -> int:
    return int(size.rstrip("KMG")) << 10 * ("KMG".find(size[-1]) + 1)


def _matcher(globs: list[str], stage: Stage) -> Callable[[str], bool]:
    fold = str.lower if stage.has("--iglob", "--glob-case-insensitive") else str
    patterns = git_patterns(fold(choice) for glob in globs for choice in expand_braces(glob))
    return lambda path: patterns.match_file(fold(path))


def expand_braces(glob: str) -> list[str]:
    """`*.{py,pyi}` as two patterns."""
    start, brace, rest = glob.partition("{")
    choices, closed, end = rest.partition("}")
    if not (brace and closed):
        return [glob]
    ends = expand_braces(end) if glob.count("{") < 8 else [end]
    return [start + choice + tail for choice in choices.split(",") for tail in ends][:100]
