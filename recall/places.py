"""Where instruction files and rules lie, broad to narrow. The hook looks for nested ones, so this stays light."""

import os
import sys

USUAL = ("CLAUDE.md", "AGENTS.md")
SHARED = (*USUAL, ".claude/CLAUDE.md", ".claude/AGENTS.md", ".agents/AGENTS.md")
RULES = (".claude/rules", ".agents/rules")
LOCAL = ("CLAUDE.local.md", "AGENTS.local.md")
OVERRIDE = "AGENTS.override.md"
"""It stands in for the `AGENTS.md` beside it."""
MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}.get(
    sys.platform, "/etc/claude-code"
)


def holds_any(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in (*SHARED, *RULES, *LOCAL, OVERRIDE))


def folders_down_to(file: str, top: str) -> list[str]:
    """Those below `top` that hold the file, which is a real path. None if it lies elsewhere."""
    folders = []
    while (file := os.path.dirname(file)) != top:
        if file == os.path.dirname(file):
            return []
        folders.append(file)
    return folders[::-1]
