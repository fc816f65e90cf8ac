"""A project's name in a vault. It may come from a model or a cloned repository, and becomes part of a path."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ...policies.reads import Scope
from ...policies.secrets.filter import find_secrets, redact
from ...policies.verdict import Denied
from ...policies.writes import memory_path
from ...settings.files import load_toml, read_text
from .entry import FOLDERS

_DECLARED = re.compile(r"^[ \t]*Memory project:(.*\S)", re.MULTILINE)


def project_name(scope: Scope, folder_name: str, configured: str) -> str:
    """The first that can be a folder's. One that the person configured is never passed over: it fails when used."""
    return configured.strip() or next(filter(_is_usable, _names(scope, folder_name)), "project")


def check_name(name: str) -> str:
    if not _is_usable(name := name.strip()):
        raise Denied("checkpoints.bad_project", project=ascii(redact(name)[:80]))
    return name


def _names(scope: Scope, folder_name: str) -> Iterator[str]:
    """In the order of the vault's own tools. They stop at the working folder, and so take `src` for a project."""
    for folder in (scope.start, *scope.start.parents):
        yield _named_in(scope, folder / "AGENTS.md", lambda text: _DECLARED.findall(text)[0])
    for folder in dict.fromkeys((scope.start, scope.project)):
        if os.path.exists(folder / "openspec"):
            yield folder_name if folder == scope.project else folder.name
        yield _named_in(scope, folder / "package.json", lambda text: json.loads(text)["name"])
        yield _named_in(scope, folder / "pyproject.toml", lambda text: load_toml(text)["project"]["name"])
        yield _named_in(scope, folder / "README.md", _heading)
    yield folder_name


def _named_in(scope: Scope, file: Path, pick: Callable[[str], object]) -> str:
    """Models see the name, so it never comes through a link that leads away, or from a file that is closed to them."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        real = Path(os.path.realpath(file))
        is_open = real.is_relative_to(file.parent) and not scope.is_denied(real, is_folder=False)
        if is_open:
            name = pick(read_text(real, 1 << 20))
            return name.strip() if isinstance(name, str) else ""
    return ""


def _is_usable(name: str) -> bool:
    """A part called `facts` would read as the folder of a kind, and `---` as the end of the frontmatter."""
    parts = name.split("/")
    if not all(parts) or "." in parts or FOLDERS.keys() & parts[1:] or "---" in name or len(name) > 200:
        return False
    try:
        memory_path(Path(os.devnull), f"{name}/entry.md")
    except Denied:
        return False
    return name == " ".join(name.split()) and not find_secrets(name)


def _heading(text: str) -> str:
    return next((line[1:] for line in text.split("\n")[:5] if re.match(r"#\s+\S", line)), "")
