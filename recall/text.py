"""Making a file's text safe to set among a host's own. The prompt hook imports this, so it stays light."""

import re

_UNSEEN = (
    "\x1b\\[[0-9;]*[A-Za-z]|"
    "[\0-\b\v-\x1f\x7f-\x9f\xad\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    "\U000e0000-\U000e01ef]"
    "|(?<![^\0-\x7f])[\u200c\u200d\ufe00-\ufe0e]+"  # emoji and some scripts need these, and plain letters do not
)
_HOSTS_TAG = (
    r"(?i)<(?=\s*/?\s*(?:dreamward|system|developer|assistant\b|human\b|user[-_>]|environment_context|(?:local-)?command-"
    r"|function_|tool_|task-|bash-|skills?\b|skill_|available_skills|project_(?:context|instructions)|instructions\b"
    r"|permissions|turn_aborted|hook_|antml)|[|｜])"
)


def seen(text: str) -> str:
    """Without the characters that could hide words from the person. Lines end in a line feed."""
    return re.sub(_UNSEEN, "", text.replace("\r\n", "\n").replace("\r", "\n"))


def inert(text: str) -> str:
    """It cannot pass itself off as the host's own."""
    return re.sub(_HOSTS_TAG, "&lt;", seen(text))


def size_of(text: str) -> int:
    """With the line feeds that set it off."""
    return len(text.encode(errors="replace")) + 2
