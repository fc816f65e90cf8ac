"""The files that make Claude Code and Codex offer our commands. The hook answers before a model sees their text."""

import json
from collections.abc import Callable, Iterator

from ...settings.messages import say
from ...transcripts.commands import NAMES, PREFIX
from .files import MARK


def command_files(is_wanted: bool, is_taken: Callable[[str], bool], *fields: str) -> Iterator[tuple[str, str | None]]:
    """Every name that a command of ours may go by, with the file's text, or None if there should be no such file."""
    for command in NAMES:
        chosen = PREFIX + command if is_taken(command) else command
        for name in (command, PREFIX + command):
            description = json.dumps(described(command), ensure_ascii=False)
            lines = ["---", f"name: {name}", f"description: {description}", *fields, "---", f"<!-- {MARK} -->"]
            yield name, "\n".join([*lines, say("install.unanswered"), ""]) if is_wanted and name == chosen else None


def described(command: str) -> str:
    return say(f"install.command_{command.replace('-', '_')}")
