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
MAX_DEPTH = 128

CREDENTIAL_FILES = git_patterns(CREDENTIALS["patterns"])


class Scope:
    """All three paths are real ones. Relative paths start at `start`, which is the project or a folder in it.

    `fixed` are the administrator's `deny_read` patterns. The user chooses the roots, so these count from every folder.
    """

    def __init__(
        self, project: Path, memory: Path, settings: Settings, start: Path | None = None, fixed: Sequence[str] = ()
    ) -> None:
        self.project, self.memory, self.reads_project = project, memory, settings.read_project
        self.roots = (memory, project) if settings.read_project else (memory,)
        self.start = (start or project) if settings.read_project else memory
        # Root markers can put the project below or above the top of its checkout, where the rules were meant from.
        above = (start or project, *(start or project).parents)
        self._user_home = places.real("~")
        self.checkout = next((one for one in above if git_folders(one) and not _inside(self._user_home, one)), project)
        self._top = self.checkout if _inside(project, self.checkout) else project
        self._denied, self._fixed = _denials(settings.deny_read), _denials(fixed, everywhere=True)
        self._private = places.closed_folders()
        # A folder that we or Claude Code keep for memories, and not one that the user points at.
        self.is_kept = any(_inside(memory, home) and not _inside(home, self._top) for home in self._private)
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
        # A link called .env is a credential file, whatever its target is called.
        written = os.path.normpath(os.path.join(cwd, given))
        for path in (real,) if written == str(real) else (real, Path(written)):
            if rule := self.rule_against(path, is_folder):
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
        root = self._root_of(path)
        if len(path.parts) > MAX_DEPTH:
            return "read.outside"
        if root == self.memory and not (is_folder or path.name.lower().endswith(".md")):
            # Naming a folder as the memory opens its Markdown files, and nothing that was closed before.
            if not self.reads_project:
                return "read.not_memory"
            root = self.project if _inside(path, self.project) else root
        return self._rule(root, path, is_folder) if root else ""

    def is_denied(self, path: Path, is_folder: bool) -> bool:
        """Whether `deny_read` names this entry, or a folder above it."""
        lists = [(self._denied, top) for top in (self.project, self.checkout) if self._denied]
        if self._fixed and not (self.is_kept and _inside(path, self.memory)):
            lists.append((self._fixed, Path(path.anchor)))
        return any(
            patterns.match_file(_entry(path.parts[len(top.parts) : end], is_folder or end < len(path.parts)))
            for patterns, top in lists
            if _inside(path, top)
            for end in range(len(top.parts) + 1, len(path.parts) + 1)
        )

    @cached_property
    def _ignores(self) -> Ignores:
        return Ignores(self._top)

    def _root_of(self, path: Path) -> Path | None:
        """The innermost root that holds the path."""
        return max((root for root in self.roots if _inside(path, root)), key=lambda root: len(root.parts), default=None)

    def _rule(self, root: Path, path: Path, is_folder: bool) -> str:
        key = (root, path, is_folder)
        if key not in self._rules:
            if path == root:
                self._rules[key] = "read.denied" * self.is_denied(path, True)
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


def _inside(path: Path, folder: Path) -> bool:
    return path.parts[: len(folder.parts)] == folder.parts


def _entry(parts: tuple[str, ...], is_folder: bool) -> str:
    return fold("/".join(parts)) + "/" * is_folder


def _denials(lines: Sequence[str], everywhere: bool = False) -> Patterns:
    """There are no negations, so that no layer of settings can take back another's pattern."""
    lines = [fold(line).removeprefix("./") for line in lines if line and not line.startswith("!")]
    return git_patterns(f"**/{line.lstrip('/')}" if everywhere else line for line in lines)
