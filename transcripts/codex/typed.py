"""Which words of a Codex prompt the person typed."""

import re

# The editor extension and the app put open files and selections first. These may hold the heading, so take the last.
BEFORE_REQUEST = re.compile(r".*^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
# How a prompt starts that Codex sends in the person's name.
NOT_TYPED = re.compile(
    r"<(?:environment_context|user_instructions|user_shell_command|user_action|turn_aborted|subagent_notification"
    r"|hook_prompt|skill|heartbeat|codex_\w+)[\s>]"
    r"|# AGENTS\.md instructions"
    r"|Generate a file named AGENTS\.md that serves as"
    r"|PLEASE IMPLEMENT THIS PLAN:"
    r"|A previous agent produced the plan below"
    r"|Another language model started to solve this problem"
    r"|You were originally given instructions from a user"
)
# Where no event vouches for a message. Codex's tags have an underscore or a hyphen; HTML's have none.
NOT_TYPED_UNVOUCHED = re.compile(r"<[a-z]+[-_][\w-]+[\s>]|</?image[\s>]|Start Summarization\Z")


def typed_text(parts: list[str], *, is_vouched: bool) -> str:
    refused = (NOT_TYPED,) if is_vouched else (NOT_TYPED, NOT_TYPED_UNVOUCHED)
    offered = (part for part in parts if not any(start.match(part) for start in refused))
    return "\n\n".join(filter(None, map(_request, offered)))


def _request(part: str) -> str:
    if context := BEFORE_REQUEST.match(part):
        request = part[context.end() :].strip()
        return "" if NOT_TYPED.match(request) else request
    return "" if part.startswith("# Context from my IDE setup:") else part
