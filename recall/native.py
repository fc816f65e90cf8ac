"""What each host loads by itself, and so must not be given again."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..memory.locations.project import checkout_of, claude_codes_folder, main_root
from ..settings import places
from ..settings.errors import InputError
from ..settings.foreign import claude_codes_settings, read_json, read_toml
from .places import MANAGED, OVERRIDE

CODEX_BYTES, DSH_BYTES = 32_768, 65_536
_CLAUDES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


@dataclass(frozen=True)
class Native:
    files: list[Path] = field(default_factory=list)
    """Instruction files, and folders of rules."""
    imports_under: Path | None = None
    """It follows its project files' imports to this folder, and the user's files' to any. None if it follows none."""
    skills: list[Path] = field(default_factory=list)
    memory: Path | None = None
    skill_names: Sequence[str] = ()
    distrusts: bool = False
    """The person has told it not to trust this project."""

    def loads(self, file: Path) -> bool:
        return any(file.is_relative_to(place) for place in self.files)


def native(host: str, launched: Path, nested: Iterable[Path] = ()) -> Native:
    """`nested` are further folders in which files were touched. An unknown host loads nothing."""
    above = [*reversed(launched.parents), launched]
    checkout = checkout_of(launched, (".git",))
    inside = [folder for folder in above if folder.is_relative_to(checkout)]
    below = [folder for folder in nested if folder.is_relative_to(launched)]
    if host == "claude-code":
        return _claude_code(launched, checkout, above, below)
    if host == "codex":
        return _codex(inside)
    if host == "dsh":
        names = ["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"]
        files = [places.dsh_home() / "AGENTS.md", *(folder / name for folder in (*inside, *below) for name in names)]
        files = [file for file in files if os.path.isfile(file) and file.stat().st_size <= DSH_BYTES]
        return Native(files, skills=_skills(places.dsh_home(), inside, ".dsh"))
    if host == "pi":
        files = _firsts([places.pi_home(), *above], [OVERRIDE, "AGENTS.md", "CLAUDE.md"])
        return Native(files, skills=_skills(places.pi_home(), inside, ".pi"))
    return Native()


def has_own_memory(claude_codes: dict[str, Any]) -> bool:
    name, variables = "CLAUDE_CODE_DISABLE_AUTO_MEMORY", claude_codes.get("env")
    switch = str((variables if isinstance(variables, dict) else {}).get(name, os.environ.get(name, ""))).lower()
    if switch in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        return switch in ("0", "false", "no", "off")
    return claude_codes.get("autoMemoryEnabled") is not False


def _claude_code(launched: Path, checkout: Path, above: list[Path], below: list[Path]) -> Native:
    home, theirs = places.claude_home(), claude_codes_settings(launched)
    has_claudes = any((f / name).is_file() and f / name != home / "CLAUDE.md" for f in above for name in _CLAUDES)
    names = [*_CLAUDES, ".claude/rules", *(() if has_claudes else ("AGENTS.md", ".claude/AGENTS.md"))]
    files = [folder / name for folder in (*above, *below) for name in names]
    files += [home / "CLAUDE.md", home / "rules", Path(MANAGED, "CLAUDE.md"), Path(MANAGED, ".claude/rules")]
    return Native(
        [file for file in files if file != home / "AGENTS.md"],
        Path(launched.anchor) if _approved_imports(checkout) else launched,
        [home / "skills", *(folder / ".claude/skills" for folder in above)],
        places.real(claude_codes_folder(launched, theirs)) if has_own_memory(theirs) else None,
    )


def _approved_imports(checkout: Path) -> bool:
    with suppress(InputError, KeyError, TypeError):
        project = read_json(places.claude_state())["projects"][main_root(checkout).as_posix()]
        return bool(project["hasClaudeMdExternalIncludesApproved"])
    return False


def _codex(inside: list[Path]) -> Native:
    """It cuts a project's files off at a size, so one that passes it is not taken for loaded."""
    config: dict[str, Any] = {}
    with suppress(InputError):
        config = read_toml(places.codex_home() / "config.toml")
    names, room, level = [OVERRIDE, "AGENTS.md"], CODEX_BYTES, None
    with suppress(AttributeError, TypeError, ValueError):
        names += map(str, config.get("project_doc_fallback_filenames", ()))
        room = int(config.get("project_doc_max_bytes", room))
        entries = (config.get("projects", {}).get(str(folder), {}) for folder in (*inside[::-1], main_root(inside[0])))
        level = next(filter(None, (entry.get("trust_level") for entry in entries)), None)
    files = [file for file in _firsts(inside, names) if (room := room - file.stat().st_size) >= 0]
    skills = _skills(places.codex_home(), inside, ".codex")
    return Native([*_firsts([places.codex_home()], names[:2]), *files], skills=skills, distrusts=level == "untrusted")


def _firsts(folders: list[Path], names: list[str]) -> list[Path]:
    return [file for folder in folders for file in [folder / name for name in names if (folder / name).is_file()][:1]]


def _skills(home: Path, inside: list[Path], own: str) -> list[Path]:
    projects = [folder / name / "skills" for folder in inside for name in (".agents", own)]
    return [home / "skills", Path.home() / ".agents/skills", *projects]
