"""`claude -p` as a model."""

import json
import os
from typing import Any

from ...settings import places
from ...settings.foreign import read_json
from .program import Answer, Call, Program, Question

# Without these, `--tools ""` still attaches the files that a prompt names, and MEMORY.md.
_NO_FILES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}
_OF_THE_CONVERSATION = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ID")
_LOGIN_SETTINGS = ("env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "forceLoginMethod")


def _call(question: Question) -> Call:
    """No settings file is read, for it could add hooks. What says how to log in is passed on."""
    theirs = read_json(places.claude_home() / "settings.json")
    settings = {key: theirs[key] for key in _LOGIN_SETTINGS if key in theirs}
    settings["env"] = settings.get("env", {}) | _NO_FILES
    arguments = [
        *("-p", "--tools", "", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--output-format", "json", "--json-schema", json.dumps(question.schema)),
        *("--settings", question.file("settings.json", json.dumps(settings))),
        *("--system-prompt-file", question.file("instructions", question.instructions)),
        *([f"--model={question.model}"] if question.model else []),
    ]
    return Call(arguments, dict.fromkeys([*_OF_THE_CONVERSATION, *_stray_key()]) | _NO_FILES)


def _stray_key() -> list[str]:
    """`claude -p` prefers any key in the environment to the login, also one that the person never let it use."""
    state = read_json(places.claude_state())
    answers, end = state.get("customApiKeyResponses", {}), os.environ.get("ANTHROPIC_API_KEY", "")[-20:]
    is_unasked = state.get("oauthAccount") and end not in answers.get("approved", ())
    return ["ANTHROPIC_API_KEY"] if is_unasked or end in answers.get("rejected", ()) else []


def _answer(records: list[dict[str, Any]]) -> Answer:
    result = records[-1] if records else {}
    usage, text = result.get("usage") or {}, str(result.get("result") or "")
    return Answer(
        json.dumps(result["structured_output"]) if result.get("structured_output") else text,
        sum(usage.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_read_", "cache_creation_")),
        usage.get("output_tokens") or 0,
        (text or str(result.get("subtype"))) if result.get("is_error") else "",
    )


PROGRAM = Program(_call, _answer)
