"""What a helper may read: the project and the memory folder, minus ignored and credential files."""

import os
import stat
import tomllib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ..settings import places
from ..settings.schema import Settings
from .checkout.ignores import Ignores
from .checkout.repository import git_folders
from .verdict import Denied
from .wildcards import Patterns, git_patterns
from .writes import fold

CREDENTIALS = tomllib.loads(Path(__file__).with_name("credentials.toml").read_text(encoding="utf-8"))
CREDENTIAL_FILES = git_patterns(CREDENTIALS["patterns"])
MAX_DEPTH = 128


class Scope:
    """All three paths are real ones. Relative paths start at `start`, which is the project or a folder in it.

    `fixed` are the administrator's `deny_read` patterns. The user chooses the roots, so these count from every folder.
    """

    def __init__(
        self, project: Path, memory: Path, settings: Settings, start: Path | None = None, fixed: Sequence[str] = ()
    ) -> None:
        start = start or project
        self.project, self.memory, self.reads_project = project, memory, settings.read_project
        self.roots = (memory, project) if self.reads_project else (memory,)
        self.start = start if self.reads_project else memory
        self._user_home = places.real("~")
        self.checkout = _checkout_around(start, self._user_home) or project
        """Root markers can put the project below or above this folder, which the ignore rules were meant from."""
        self._top = self.checkout if _inside(project, self.checkout) else project
        self._denied = git_patterns(_denials(settings.deny_read))
        self._fixed = git_patterns(f"**/{line.lstrip('/')}" for line in _denials(fixed))
        self._private = places.closed_folders()
        self.is_kept = any(_inside(memory, home) and not _inside(home, self._top) for home in self._private)
        """Whether the memory is a folder that we or Claude Code keep for it, and not one that the user points at."""
        self._rules: dict[tuple[Path, Path, bool], str] = {}

    def name(self, given: str, cwd: Path) -> Path:
        """The real path of something whose name, size or listing is wanted."""
        joined = os.path.join(cwd, given)
        try:
            real = os.path.realpath(joined)
        except (ValueError, OSError):
            raise Denied("read.outside", path=ascii(given[:200])) from None
        path = Path(real)
        # `realpath` gives up at a loop of links and leaves the rest unresolved, so its answer may still hold a link.
        is_settled = (real == joined or os.path.realpath(real) == real) and len(path.parts) <= MAX_DEPTH
        if not is_settled or self._root_of(path) is None or given.startswith("~"):
            raise Denied("read.outside", path=given)
        return path

    def content(self, given: str, cwd: Path) -> Path:
        """The real path of a file to be read, or of a folder to be searched. It need not exist."""
        real = self.name(given, cwd)
        try:
            status = os.stat(real)
        except OSError:
            status = None
        is_folder = status is not None and stat.S_ISDIR(status.st_mode)
        rule = self.rule_against(real, is_folder)
        written = os.path.normpath(os.path.join(cwd, given))
        if not rule and written != str(real):  # a link called .env is a credential file, whatever its target is called
            rule = self.rule_against(Path(written), is_folder)
        if rule:
            raise Denied(rule, path=given)
        if status and not is_folder and (not stat.S_ISREG(status.st_mode) or status.st_nlink > 1):
            raise Denied("read.not_plain", path=given)
        return real

    def walk(self, folder: Path, hidden: list[Path] | None = None) -> Iterator[Path]:
        """The readable files under a real folder, in order, without following links. `hidden` collects the rest."""
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            return
        for entry in entries:
            path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
            if self.rule_against(path, is_folder):
                if hidden is not None:
                    hidden.append(path)
            elif is_folder and os.path.realpath(path) == entry.path:
                yield from self.walk(path, hidden)
            elif entry.is_file(follow_symlinks=False) and entry.stat().st_nlink <= 1:
                yield path

    def rule_against(self, path: Path, is_folder: bool = False) -> str:
        """The rule that makes a path inside the roots unreadable, or nothing. Only names are looked at."""
        if len(path.parts) > MAX_DEPTH:
            return "read.outside"
        root = self._root_of(path)
        if root == self.memory and not (is_folder or path.name.lower().endswith(".md")):
            # Naming a folder of the project as the memory opens its Markdown files, and no others.
            if not self.reads_project:
                return "read.not_memory"
            root = self.project if _inside(path, self.project) else root
        return self._rule(root, path, is_folder) if root else ""

    def is_denied(self, path: Path, is_folder: bool) -> bool:
        """Whether `deny_read` names this entry, or a folder above it."""
        if any(_names(self._denied, top, path, is_folder) for top in (self.project, self.checkout)):
            return True
        if self.is_kept and _inside(path, self.memory):
            return False
        return _names(self._fixed, Path(path.anchor), path, is_folder)

    @cached_property
    def _ignores(self) -> Ignores:
        return Ignores(self._top)

    def _root_of(self, path: Path) -> Path | None:
        """The innermost root that holds the path."""
        return max((root for root in self.roots if _inside(path, root)), key=lambda root: len(root.parts), default=None)

    def _rule(self, root: Path, path: Path, is_folder: bool) -> str:
        """A rule against a folder is one against all that is in it."""
        key = (root, path, is_folder)
        if key not in self._rules:
            if path == root:
                self._rules[key] = "read.denied" if self.is_denied(root, is_folder=True) else ""
            else:
                self._rules[key] = self._rule(root, path.parent, True) or self._own_rule(root, path, is_folder)
        return self._rules[key]

    def _own_rule(self, root: Path, path: Path, is_folder: bool) -> str:
        is_ours = path in self._private or root in self._private
        dotfile_at_home = path.parent == self._user_home and path.name.startswith(".")
        if is_ours or dotfile_at_home or CREDENTIAL_FILES.match_file(_entry(path.parts[len(root.parts) :], is_folder)):
            return "read.credential"
        if self.is_denied(path, is_folder):
            return "read.denied"
        if root == self.project and self._ignores.ignored(path.parts[len(self._top.parts) :], is_folder):
            return "read.ignored"
        return ""


def _checkout_around(start: Path, user_home: Path) -> Path | None:
    """A repository that holds the user's home is no project's checkout."""
    for folder in (start, *start.parents):
        if git_folders(folder) and not _inside(user_home, folder):
            return folder
    return None


def _inside(path: Path, folder: Path) -> bool:
    """`Path.is_relative_to`, but quick enough for every file of a search."""
    return path.parts[: len(folder.parts)] == folder.parts


def _names(patterns: Patterns, top: Path, path: Path, is_folder: bool) -> bool:
    """Whether patterns that count from `top` match the path, or a folder on the way to it."""
    if not patterns or not _inside(path, top):
        return False
    parts = path.parts[len(top.parts) :]
    entries = (_entry(parts[:end], is_folder or end < len(parts)) for end in range(1, len(parts) + 1))
    return any(map(patterns.match_file, entries))


def _entry(parts: tuple[str, ...], is_folder: bool) -> str:
    return fold("/".join(parts)) + ("/" if is_folder else "")


def _denials(lines: Sequence[str]) -> list[str]:
    """There are no negations, so that no layer of settings can take back another's pattern."""
    return [fold(line).removeprefix("./") for line in lines if line and not line.startswith("!")]
