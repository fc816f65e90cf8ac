"""Which files `grep -r` and `rg` search. Neither program walks a folder itself: it is handed a checked list."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from .ignores import compile_patterns
from .plan import Operand, Stage
from .reads import Scope
from .verdict import Denied

MAX_FILES = 10_000


def searched_folders(stage: Stage, piped: bool = False) -> list[Operand]:
    """The operands that stand for all the files in them. Without any, a search starts here."""
    if not (stage.rule == "rg" or (stage.rule == "grep" and stage.has("-r", "--recursive"))):
        return []
    trees = [operand for operand in stage.operands if operand.role == "tree"]
    if trees or (stage.rule == "rg" and (piped or stage.stdin) and not stage.has("--files")):
        return [operand for operand in trees if operand.path and operand.path.is_dir()]
    return [Operand("tree", "", stage.cwd)]


def check_selection(stage: Stage, scope: Scope) -> None:
    """A filter that asks for an unreadable file is refused, and not silently narrowed."""
    wanted = [glob for glob in stage.values("-g", "--glob", "--iglob", "--include") if not glob.startswith("!")]
    for folder in searched_folders(stage) if wanted else ():
        assert folder.path
        hidden: list[Path] = []
        list(islice(scope.walk(folder.path, hidden), MAX_FILES))
        matches = _matcher(wanted)
        for path in hidden:
            if matches(path.relative_to(folder.path).as_posix()):
                raise Denied(scope.rule_against(path, path.is_dir()), path=path.name)


def files_to_search(stage: Stage, folder: Operand, scope: Scope, types: dict[str, list[str]]) -> Iterator[Operand]:
    """The readable files in a folder that pass the search's own filters. `types` are rg's, as globs."""
    assert folder.path
    globs = stage.values("-g", "--glob", "--iglob")
    wanted = [glob for glob in globs if not glob.startswith("!")]
    typed = [glob for name in stage.values("-t", "--type") for glob in types.get(name, [])]
    unwanted = [glob[1:] for glob in globs if glob.startswith("!")] + [".*"] * (stage.rule == "rg" and not wanted)
    unwanted += [glob for name in stage.values("-T", "--type-not") for glob in types.get(name, [])]
    unwanted += [f"{glob.removeprefix('./').rstrip('/')}/" for glob in stage.values("--exclude-dir")]
    fold = str.lower if stage.has("--iglob") else str
    is_wanted, is_typed, is_unwanted = (_matcher(list(map(fold, some))) for some in (wanted, typed, unwanted))
    depth = min(map(int, filter(str.isdigit, stage.values("--max-depth"))), default=999)
    for path in scope.walk(folder.path):
        below = path.relative_to(folder.path).as_posix()
        word = f"{folder.word.rstrip('/')}/{below}" if folder.word else below
        names = [fold(below), fold(word.removeprefix("./"))]
        included = any(fnmatchcase(path.name, glob) for glob in stage.values("--include") or ["*"])
        included &= not wanted or any(map(is_wanted, names))
        included &= not stage.has("-t", "--type") or is_typed(names[0])
        if included and below.count("/") < depth and not is_unwanted(names[0]):
            yield Operand("file", word, path)


def _matcher(globs: list[str]) -> Callable[[str], bool]:
    return compile_patterns([choice for glob in globs for choice in expand_braces(glob)]).match_file


def expand_braces(glob: str) -> list[str]:
    """`*.{py,pyi}` as two patterns."""
    start, brace, rest = glob.partition("{")
    choices, closed, end = rest.partition("}")
    if not (brace and closed):
        return [glob]
    ends = expand_braces(end) if glob.count("{") < 8 else [end]
    return [start + choice + tail for choice in choices.split(",") for tail in ends][:100]
