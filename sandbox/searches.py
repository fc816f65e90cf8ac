"""The list of files that `grep -r` or `rg` is handed in place of a folder.

Every file comes from `Scope.walk`, so it is readable. The rest imitates the programs' own filters, and only narrows.
"""

from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

import anyio.lowlevel

from ..policies.reads import Scope
from ..policies.shell.plan import Operand, Stage
from ..policies.shell.searches import GLOBS, MAX_FILES, matcher
from ..policies.verdict import Denied
from .files import Files
from .kernel.job import Job, Wall
from .kernel.process import run_job

_APPLIED_HERE = {"rg": GLOBS, "grep": ("-d", "-r", "--directories", "--exclude-dir", "--recursive")}
_UNITS = {"K": 1024, "M": 1024**2, "G": 1024**3}

_Types = dict[str, list[str]]
"""rg's kinds of file, as globs."""


async def file_types(stage: Stage, program: str, wall: Wall) -> _Types:
    if stage.rule != "rg" or not stage.has("-t", "--type", "-T", "--type-not"):
        return {}
    changes = [word for flag in stage.flags if flag.name in ("--type-add", "--type-clear") for word in flag.words()]
    listing = await run_job(wall, Job([program, "--no-config", *changes, "--type-list"], stage.cwd))
    lines = (line.partition(": ") for line in listing.output.split("\n"))
    return {name: globs.split(", ") for name, _, globs in lines}


async def with_files(stage: Stage, folders: list[Operand], scope: Scope, files: Files, types: _Types) -> Stage:
    """The search with each folder replaced by its readable text files."""
    selected = (file for folder in folders for file in _selected(stage, folder, scope, types))
    found = list(islice(selected, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise Denied("read.too_many", limit=MAX_FILES)
    operands = [operand for operand in stage.operands if operand not in folders]
    for word, path in found:
        await anyio.lowlevel.checkpoint()  # lets the deadline end a long scan
        if stage.has("--files"):
            operands.append(Operand("name", word, path))
        elif files.is_text(path):
            operands.append(Operand("file", word, path))
    flags = [flag for flag in stage.flags if flag.name not in _APPLIED_HERE[stage.rule]]
    return replace(stage, flags=tuple(flags), operands=tuple(operands))


def _selected(stage: Stage, folder: Operand, scope: Scope, types: _Types) -> Iterator[tuple[str, Path]]:
    """Each file that passes the search's filters, and the word by which the program would have named it."""
    assert folder.path
    skipped = [glob.removeprefix("./").rstrip("/") for glob in stage.values("--exclude-dir")]
    if folder.word not in ("", ".") and any(fnmatchcase(Path(folder.word).name, glob) for glob in skipped):
        return
    wanted = [glob for glob in stage.values(*GLOBS) if not glob.startswith("!")]
    unwanted = [glob[1:] for glob in stage.values(*GLOBS) if glob.startswith("!")]
    if stage.rule == "rg" and not wanted:
        unwanted.append(".*")
    unwanted += [glob for name in stage.values("-T", "--type-not") for glob in types.get(name, [])]
    unwanted += [f"{glob}/" for glob in skipped]
    typed = [glob for name in stage.values("-t", "--type") for glob in types.get(name, [])]
    is_wanted, is_unwanted, is_typed = matcher(wanted, stage), matcher(unwanted, stage), matcher(typed, stage)
    depths = [int(depth) for depth in stage.values("--max-depth", "--maxdepth") if depth.isdigit()]
    sizes = [int(size.rstrip("KMG")) * _UNITS.get(size[-1], 1) for size in stage.values("--max-filesize")]
    for path in scope.walk(folder.path):
        below = path.relative_to(folder.path).as_posix()
        word = f"{folder.word.rstrip('/')}/{below}" if folder.word else below
        names = [below, word.removeprefix("./")]
        parents = [name.removesuffix(tail) for name in names for tail in _tails(below)]
        if (
            any(fnmatchcase(path.name, glob) for glob in stage.values("--include") or ["*"])
            and (not wanted or any(map(is_wanted, names)))
            and (not stage.has("-t", "--type") or is_typed(below))
            and not any(map(is_unwanted, names + parents))
            and all(below.count("/") < depth for depth in depths)
            and all(path.stat().st_size <= size for size in sizes)
        ):
            yield word, path


def _tails(path: str) -> list[str]:
    """What follows each slash."""
    return [path[position + 1 :] for position, character in enumerate(path) if character == "/"]
