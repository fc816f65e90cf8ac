"""The verdict that the dream helper would get on a command."""

from collections.abc import Callable
from pathlib import Path

from ..policies.verdict import Denied, Verdict
from .workspace import Project


def judge_of(project: Project, memory: Path, shell: str) -> Callable[[str], Verdict]:
    from ..policies.shell.commands import CommandPolicy  # bashlex builds its tables when it is imported

    settings = project.settings
    if shell == "pwsh" or not settings.shell:
        return lambda _: Denied("shell.pwsh" if shell == "pwsh" else "shell.off").verdict
    return CommandPolicy(project.scope(memory), settings.delete, settings.deny_programs).judge
