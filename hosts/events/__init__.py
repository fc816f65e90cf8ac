"""A host's event, and in the modules here what the hook does at each. The host waits, so this file stays light."""

import os

from ...settings.hosts import Host
from . import ongoing

Answer = dict[str, object]


class Payload:
    """What a host sent. It sends null for what it does not have, so a field of the wrong type counts as absent."""

    def __init__(self, host: Host, fields: dict[str, object]) -> None:
        texts = {name: value for name, value in fields.items() if isinstance(value, str)}
        arguments, skills = fields.get("tool_input"), fields.get("skills")
        self.host = host
        self.event = texts.get("hook_event_name", "")
        self.conversation = texts.get("session_id", "")
        self.subagent = texts.get("agent_id", "")
        self.agent_type = texts.get("agent_type", "")
        self.log = texts.get("transcript_path", "")
        self.is_planning = texts.get("permission_mode") == "plan"
        self.source = texts.get("source", "")
        """Of a start: `startup`, `clear`, `resume`, `fork` or `compact`."""
        self.skills = [str(name) for name in skills] if isinstance(skills, list) else None
        """The host's own, if it names them."""
        self.prompt = texts.get("prompt", "")
        self.skips_commands = fields.get("skip_commands") is True
        """A plugin has already looked: if the prompt is a command, it is the host's own."""
        self.tool = texts.get("tool_name", "")
        self.tool_use = texts.get("tool_use_id", "")
        self.arguments = arguments if isinstance(arguments, dict) else {}
        self.reply = texts.get("last_assistant_message", "")
        self.reason = texts.get("reason", "")
        """Why the conversation ended."""

        self.known = ongoing.load(ongoing.conversation_file(self.conversation, self.subagent))
        """The record of `session.Conversation`, as the last event left it."""
        has_moved = self._is_below_start(texts["cwd"])
        self.cwd: str = self.known["launched"] if has_moved else texts["cwd"]
        """The project's folder. A host's `cwd` may follow its shell, but a `cd` down the tree changes only `here`."""
        self.here = texts["cwd"] if has_moved else ""

    @property
    def may_be_command(self) -> bool:
        signs = tuple(self.host.command_signs)
        return self.event == "UserPromptSubmit" and not self.skips_commands and self.prompt.lstrip().startswith(signs)

    def answer(self, texts: list[str], message: str = "") -> Answer:
        """`texts` are for the model, and `message` for the person."""
        answer: Answer = {}
        if text := "\n\n".join(filter(None, texts)):
            answer["hookSpecificOutput"] = {"hookEventName": self.event, "additionalContext": text}
        if message:
            answer["systemMessage"] = message
        return answer

    def _is_below_start(self, folder: str) -> bool:
        starts_here = self.event == "SessionStart" and self.source != "compact"
        if starts_here or not self.conversation or not self.known.get("launched"):
            return False
        return os.path.realpath(folder).startswith(os.path.join(self.known["launched"], ""))
