"""Making a file's text safe to set among a host's own. The prompt hook imports this, so it stays light."""

import re

_UNSEEN = (
    "\x1b\\[[0-9;]*[A-Za-z]|"
    "[\0-\b\v-\x1f\x7f-\x9f\xad\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    "\U000e0000-\U000e01ef]"
    "|(?<![^\0-\x7f])[\u200c\u200d\ufe00-\ufe0e]+"  # emoji and some scripts need these, and plain letters do not
)
_HOSTS_OWN = (
    r"dreamward-[a-z]+|system[-_](?:reminder|prompt|message)|(?:user|developer|project|skills)_instructions"
    r"|user-prompt-submit-hook|(?:environment|project)_context|(?:local-)?command-(?:name|message|args|std\w+|caveat)"
    r"|function_(?:calls|results)|tool_(?:use|call|result)s?|task-notification|bash-(?:input|std\w+)|turn_aborted"
    r"|available_skills|skill_content|permissions instructions|hook_prompt|antml:\w+"
)
_ALSO_NAMES_IN_CODE = "system|developer|assistant|human|skill|instructions"
_HOSTS_TAG = (
    rf"(?i)OPENING(?=\s*/?\s*(?:{_HOSTS_OWN})(?:[\s/>]|$)|/(?:{_ALSO_NAMES_IN_CODE}|user)>|[|｜]\w)"
    rf"|(?<![a-z0-9_])OPENING(?=(?:{_ALSO_NAMES_IN_CODE})(?:>|\s+\w+=))"
)


def seen(text: str) -> str:
    """Without the characters that could hide words from the person. Lines end in a line feed."""
    return re.sub(_UNSEEN, "", text.replace("\r\n", "\n").replace("\r", "\n"))


def inert(text: str) -> str:
    """It cannot pass itself off as the host's own."""
    return re.sub(_HOSTS_TAG.replace("OPENING", "<"), "&lt;", seen(text))


def restored(text: str) -> str:
    """What a model copied from an inert text, as it stands in the file."""
    return re.sub(_HOSTS_TAG.replace("OPENING", "&lt;"), "<", text)


def size_of(text: str) -> int:
    """With the line feeds that set it off."""
    return len(text.encode(errors="replace")) + 2
