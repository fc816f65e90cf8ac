"""Claude Code loads the CLAUDE.md family, rules, their imports, skills, and its own memory."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...memory.locations.project import claude_codes_folder, main_root
from ...settings import places
from ...settings.errors import InputError
from ...settings.foreign import claude_codes_settings, read_json
from ..places import MANAGED
from . import Launch, Native

_CLAUDES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_NO_MEMORY = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


def loaded(launch: Launch) -> Native:
    home, theirs = places.claude_home(), claude_codes_settings(launch.folder)
    names = [*_CLAUDES, ".claude/rules"]
    claudes = {folder / name for folder in launch.above for name in _CLAUDES} - {home / "CLAUDE.md"}
    if not any(file.is_file() for file in claudes):
        names += ["AGENTS.md", ".claude/AGENTS.md"]
    files = [folder / name for folder in (*launch.above, *launch.entered, *launch.touched) for name in names]
    files += [home / "CLAUDE.md", home / "rules", Path(MANAGED, "CLAUDE.md"), Path(MANAGED, ".claude/rules")]
    return Native(
        files=[file for file in files if file != home / "AGENTS.md"],
        imports_under=Path(launch.folder.anchor) if _approved_imports(launch.checkout) else launch.folder,
        skills=[home / "skills", *(folder / ".claude/skills" for folder in launch.above)],
        memory=places.real(claude_codes_folder(launch.folder, theirs)) if has_own_memory(theirs) else None,
    )


def has_own_memory(its_settings: dict[str, Any]) -> bool:
    variables = its_settings.get("env")
    if not isinstance(variables, dict) or _NO_MEMORY not in variables:
        variables = os.environ
    switch = str(variables.get(_NO_MEMORY, "")).lower()
    if switch in ("1", "true", "yes", "on"):
        return False
    return switch in ("0", "false", "no", "off") or its_settings.get("autoMemoryEnabled") is not False


def _approved_imports(checkout: Path) -> bool:
    with suppress(InputError, KeyError, TypeError):
        project = read_json(places.claude_state())["projects"][main_root(checkout).as_posix()]
        return bool(project["hasClaudeMdExternalIncludesApproved"])
    return False
