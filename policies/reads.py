"""What a helper may read: the project and the memory folder, minus ignored and credential files."""

import os
import stat
import tomllib
from collections.abc import Iterator
from pathlib import Path

from ..settings import places
from ..settings.schema import Settings
from .ignores import Ignores, compile_patterns
from .verdict import Denied
from .writes import fold

CREDENTIALS = tomllib.loads(Path(__file__).with_name("credentials.toml").read_text(encoding="utf-8"))


class Scope:
    """All three paths are real ones. Relative paths start at `start`, which is the project or a folder in it."""

    def __init__(self, project: Path, memory: Path, settings: Settings, start: Path | None = None) -> None:
        self.project, self.memory = project, memory
        self.roots = (memory, project) if settings.read_project else (memory,)
        self.start = (start or project) if settings.read_project else memory
        self._ignores = Ignores(project)
        self._credentials = compile_patterns(CREDENTIALS["patterns"])
        # One list each, and no negations, so that no layer of settings can take back another's pattern.
        self._denied = compile_patterns([fold(line) for line in settings.deny_read if not line.startswith("!")])
        self._private = {places.home(), places.real(places.claude_home())}
        self._user_home = places.real("~")
        self._rules: dict[tuple[Path, tuple[str, ...], bool], str] = {}

    def name(self, given: str, cwd: Path) -> Path:
        """The real path of something whose name, size or listing is wanted."""
        try:
            real = Path(os.path.realpath(os.path.join(cwd, given)))
        except (ValueError, OSError):
            raise Denied("read.outside", path=ascii(given[:200])) from None
        if self._place(real) is None or given.startswith("~") or _through_a_loop(real):
            raise Denied("read.outside", path=given)
        return real

    def content(self, given: str, cwd: Path) -> Path:
        """The real path of a file to be read, or of a folder to be searched. It need not exist."""
        real = self.name(given, cwd)
        try:
            status = os.stat(real)
        except OSError:
            status = None
        is_folder = status is not None and stat.S_ISDIR(status.st_mode)
        # A link called .env is a credential file, whatever its target is called.
        for path in {real, Path(os.path.normpath(os.path.join(cwd, given)))}:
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
        place = self._place(path)
        return self._rule(*place, is_folder) if place else ""

    def _place(self, path: Path) -> tuple[Path, tuple[str, ...]] | None:
        """The innermost root that holds the path, and the way down from it."""
        for root in sorted(self.roots, key=lambda root: -len(root.parts)):
            if path.parts[: len(root.parts)] == root.parts:
                return root, path.parts[len(root.parts) :]
        return None

    def _rule(self, root: Path, parts: tuple[str, ...], is_folder: bool) -> str:
        if not parts:
            return ""
        key = (root, parts, is_folder)
        if key not in self._rules:
            self._rules[key] = self._rule(root, parts[:-1], True) or self._own_rule(root, parts, is_folder)
        return self._rules[key]

    def _own_rule(self, root: Path, parts: tuple[str, ...], is_folder: bool) -> str:
        path, name = root.joinpath(*parts), fold("/".join(parts)) + ("/" if is_folder else "")
        dotfile_at_home = path.parent == self._user_home and path.name.startswith(".")
        if path in self._private or root in self._private or dotfile_at_home or self._credentials.match_file(name):
            return "read.credential"
        if root == self.project and self._denied.match_file(name):
            return "read.denied"
        if root == self.project and self._ignores.ignored(parts, is_folder):
            return "read.ignored"
        return ""


def _through_a_loop(real: Path) -> bool:
    """`realpath` gives up at a loop of links and leaves the rest unresolved, so its answer may still hold a link."""
    return os.path.realpath(real) != str(real) or len(real.parts) > 128
