"""Claude Code: hooks in its settings, and a file for each command."""

from pathlib import Path

from ...memory.run import Change
from ...recall.native.claude_code import has_own_memory
from ...settings import places
from ...settings.foreign import claude_codes_settings, read_json
from ...settings.messages import say
from ...transcripts.commands import PREFIX
from .base import Installer
from .command_files import command_files
from .files import is_foreign, is_ours, own_file
from .hook_table import HookTable
from .servers import server_in_json
from .skill import skill

BUILT_IN = ("memory",)


class ClaudeCode(Installer):
    @property
    def table(self) -> HookTable:
        return HookTable(self.home / "settings.json", self.host)

    def changes(self, hook: Path | None) -> list[Change]:
        files = command_files(bool(hook), self._is_taken, "disable-model-invocation: true")
        commands = [own_file(self._command_file(name), text) for name, text in files]
        server = server_in_json(places.claude_state(), hook)
        return [*commands, skill(self.home, bool(hook)), server, self.table.change(hook)]

    def hook(self) -> Path | None:
        return self.table.hook()

    def obstacles(self) -> list[str]:
        if read_json(self.table.file).get("disableAllHooks"):
            return [say("install.hooks_off", key="disableAllHooks", file=self.table.file)]
        return []

    def advice(self, project: Path) -> list[str]:
        theirs, notes = claude_codes_settings(project), []
        if theirs.get("disableAllHooks") and not self.obstacles():
            notes.append(say("install.hooks_off", key="disableAllHooks", file=project / ".claude"))
        if has_own_memory(theirs):
            notes.append(say("install.own_extraction", file=self.table.file))
            if theirs.get("autoDreamEnabled"):
                notes.append(say("install.own_dream", file=self.table.file))
        return notes

    def hidden_by_ours(self, command: str, project: Path) -> Path | None:
        """Claude Code prefers the user's command to a project's."""
        if not is_ours(self._command_file(command)):
            return None
        files = (folder / ".claude/commands" / f"{command}.md" for folder in (project, *project.parents))
        return next(filter(is_foreign, files), None)

    def is_theirs(self, command: str, project: Path) -> bool:
        homes = (self.home, *(folder / ".claude" for folder in (project, *project.parents)))
        return any(_has(home, command) for home in homes)

    def _is_taken(self, command: str) -> bool:
        """One that had to give way in some project keeps its longer name."""
        gave_way = is_ours(self._command_file(PREFIX + command)) and not self._command_file(command).exists()
        return command in BUILT_IN or gave_way or self.is_theirs(command, Path.cwd())

    def _command_file(self, name: str) -> Path:
        return self.home / "commands" / f"{name}.md"


def _has(home: Path, command: str) -> bool:
    return is_foreign(home / "commands" / f"{command}.md") or is_foreign(home / "skills" / command / "SKILL.md")


INSTALLER = ClaudeCode
