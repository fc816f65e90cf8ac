"""What a turn says of a tool call, whichever host made it."""

import json
import ntpath
import posixpath

from .fields import Record, string

# The input that says most about a call, best first. File contents and a subagent's prompt are not among them.
SUBJECTS = ("command", "cmd", "file_path", "notebook_path", "pattern", "url", "query", "skill", "path", "description")


def describe(name: str, inputs: Record) -> str:
    subject = next(filter(None, (string(inputs, key) for key in SUBJECTS)), "")
    return f"{name} {subject}"


def arguments(call: Record) -> Record:
    """A call's `arguments`: an object, or the JSON text of one as the model wrote it."""
    value = call.get("arguments")
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def absolute(path: str, cwd: str) -> str:
    """A log may come from another system, so its working directory shows how paths are spelled.

    Without that directory, a relative path gives nothing.
    """
    if path.startswith("/") or ntpath.isabs(path):
        return path
    if cwd.startswith("/"):
        return posixpath.normpath(posixpath.join(cwd, path))
    return ntpath.normpath(ntpath.join(cwd, path)) if ntpath.isabs(cwd) else ""
