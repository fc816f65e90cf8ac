"""`pi -p` as a model, with the provider that Pi is set up with."""

from typing import Any

from .program import Answer, Call, Program, Question

_SWITCHED_OFF = ("tools", "extensions", "mcp", "skills", "prompt-templates", "context-files", "session", "approve")


def _call(question: Question) -> Call:
    return Call(
        [
            *("--mode", "json", *(f"--no-{name}" for name in _SWITCHED_OFF)),
            *("--system-prompt", question.file("instructions", question.instructions)),
            *("--append-system-prompt", question.file("nothing", "\n")),  # or the person's APPEND_SYSTEM.md is sent
            *(["--model", question.model] if question.model else []),
        ]
    )


def _answer(records: list[dict[str, Any]]) -> Answer:
    ended = [record["message"] for record in records if record.get("type") == "message_end"]
    reply: dict[str, Any] = next((message for message in reversed(ended) if message.get("role") == "assistant"), {})
    usage = reply.get("usage", {})
    return Answer(
        "".join(part["text"] for part in reply.get("content", []) if part.get("type") == "text"),
        sum(usage.get(kind, 0) for kind in ("input", "cacheRead", "cacheWrite")),
        usage.get("output", 0),
        reply.get("errorMessage", ""),
    )


PROGRAM = Program(_call, _answer)
