"""The tools that a helper gets. Every call passes through `Toolbox.call`, where a denial becomes the tool's result."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..memory.draft import Draft
from ..memory.format.statements import shorten
from ..policies.reads import Scope
from ..policies.secrets.filter import redact
from ..policies.verdict import Denied
from ..settings.messages import say
from ..settings.schema import Settings
from .files import Files
from .kernel.wall import shell_wall
from .memory_tools import MemoryTools, Said

if TYPE_CHECKING:
    from .shell import Shell

TOOLS: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_name("tools.toml").read_text(encoding="utf-8"))
MAX_RECORDED = 200

_INTEGERS = ("line",)


def schema_of(tool: str) -> dict[str, Any]:
    properties, required = {}, []
    for key, about in TOOLS[tool].get("parameters", {}).items():
        name = key.removesuffix("?")
        properties[name] = {"type": "integer" if name in _INTEGERS else "string", "description": about}
        if not key.endswith("?"):
            required.append(name)
    return {"type": "object", "properties": properties, "required": required}


def withdrawn_tools(wanted: Sequence[str], may_delete: bool, settings: Settings) -> dict[str, Denied]:
    """Why a helper does not get each tool that it does not."""
    withdrawn = {name: Denied("tools.not_given", tool=name) for name in TOOLS if name not in wanted}
    if not (may_delete and settings.delete):
        withdrawn["memory_delete"] = Denied("write.no_delete")
    if "shell" in wanted:
        try:
            shell_wall(settings)
        except Denied as denial:
            withdrawn["shell"] = denial
    return withdrawn


class Toolbox:
    def __init__(
        self,
        draft: Draft,
        scope: Scope,
        settings: Settings,
        withdrawn: Mapping[str, Denied],
        said: Sequence[Said] | None,
    ) -> None:
        """`said` is the conversation that writes must quote, if there is one."""
        self.draft, self.withdrawn = draft, withdrawn
        self.offered = [name for name in TOOLS if name not in withdrawn]
        self._scope, self._settings = scope, settings
        self._files = Files(scope, settings.command_seconds)
        self._shell: Shell | None = None
        memory = MemoryTools(draft, said)
        self._on_memory: dict[str, Callable[..., str]] = {
            "memory_list": memory.list,
            "memory_read": memory.read,
            "memory_search": memory.search,
            "memory_write": memory.write,
            "memory_edit": memory.edit,
            "memory_delete": memory.delete,
        }
        self._on_files: dict[str, Callable[..., str]] = {
            "read": self._files.read,
            "glob": self._files.glob,
            "grep": self._files.grep,
        }

    async def call(self, tool: str, arguments: Mapping[str, object]) -> str:
        checked = _checked(tool, arguments) if tool in self.offered else None
        if checked is None:
            return self.refuse(tool)
        try:
            if tool in self._on_memory:
                return _safe(self._on_memory[tool](**checked))
            if tool in self._on_files:
                return self._foreign(self._on_files[tool](**checked))
            return self._foreign(await self._run(**checked)) + self._staged()
        except Denied as denial:
            return self._deny(tool, denial)

    def refuse(self, tool: str) -> str:
        """Answer a call to a tool that is not offered, or with arguments that do not fit."""
        if tool in self.offered:
            parameters = ", ".join(TOOLS[tool].get("parameters", ()))
            return self._deny(tool, Denied("tools.arguments", tool=tool, parameters=parameters))
        unknown = Denied("tools.unknown", tool=tool, tools=", ".join(self.offered))
        return self._deny(tool, self.withdrawn.get(tool, unknown))

    def _deny(self, tool: str, denial: Denied) -> str:
        """Record a denial, and give what the model is told."""
        rule, reason = denial.verdict.rule, shorten(_safe(denial.verdict.reason), 1000)
        if len(self.draft.run.denied) < MAX_RECORDED:
            self.draft.run.denied.append({"tool": shorten(_safe(tool), 64), "rule": rule, "reason": reason})
        return say("tools.denied", rule=rule, reason=reason)

    def _foreign(self, text: str) -> str:
        """What was read in the project is redacted, cut, and kept for the review, as nobody vouches for it."""
        text, limit = _safe(text), self._settings.output_characters
        if len(text) > limit:
            text = f"{text[:limit]}\n{say('read.cut', left=len(text) - limit)}"
        if self.draft.evidence:
            self.draft.evidence.foreign.append(text)
        return text

    def _staged(self) -> str:
        """A command sees the folder on disk, so its result names what the draft has changed."""
        changes = ", ".join(f"{change.op} {change.path}" for change in self.draft.changes()[:50])
        return "\n" + say("shell.staged", changes=changes) if changes else ""

    async def _run(self, command: str) -> str:
        if self._shell is None:
            # bashlex builds its tables when it is imported, which a run without commands should not pay for.
            from ..policies.shell.commands import CommandPolicy
            from .shell import Shell

            policy = CommandPolicy(self._scope, "memory_delete" in self.offered, self._settings.deny_programs)
            self._shell = Shell(
                policy, shell_wall(self._settings), self._files, self.draft, self._settings.command_seconds
            )
        return await self._shell.run(command)


def _checked(tool: str, arguments: Mapping[str, object]) -> dict[str, Any] | None:
    """The arguments that the tool knows, or None if one is missing or of the wrong type."""
    schema = schema_of(tool)
    given = {name: value for name, value in arguments.items() if name in schema["properties"] and value is not None}
    typed = all(type(value) is (int if name in _INTEGERS else str) for name, value in given.items())
    return given if typed and given.keys() >= set(schema["required"]) else None


def _safe(text: str) -> str:
    """Text that can be sent: valid Unicode, without secrets."""
    return redact(text.encode(errors="replace").decode())
