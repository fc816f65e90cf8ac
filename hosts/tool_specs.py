"""What the main model is told of the memory tools, and the check of its arguments against that."""

from typing import Any

from ..policies.verdict import Denied
from ..settings.messages import say
from .trouble import speak_their_language

READING = ("memory_list", "memory_read", "memory_search", "memory_status")
CHANGING = ("memory_edit", "memory_delete")
"""The tools that cannot work without touching a file that exists."""
MOST_HITS = 50

# A parameter that ends in ? is optional.
_PARAMETERS = {
    "memory_list": ("path_prefix?", "scope?"),
    "memory_read": ("path", "scope?"),
    "memory_write": ("path", "content", "scope?"),
    "memory_edit": ("path", "old", "new", "replace_all?", "scope?"),
    "memory_delete": ("path", "reason?", "scope?"),
    "memory_search": ("query", "mode?", "limit?", "scope?"),
    "memory_status": ("scope?",),
}
_SHAPES: dict[str, dict[str, Any]] = {
    "replace_all": {"type": "boolean"},
    "mode": {"type": "string", "enum": ["keyword", "semantic", "deep"]},
    "limit": {"type": "integer", "minimum": 1, "maximum": MOST_HITS},
}
_TYPES: dict[str, Any] = {"string": str, "boolean": bool, "integer": int}
_RECOLLECTS = {"old_string": "old", "new_string": "new"}


def tool_specs() -> list[dict[str, Any]]:
    speak_their_language()
    return [
        {
            "name": name,
            "description": say(f"mcp.{name}"),
            "input_schema": _schema(name),
            "is_read_only": name in READING,
        }
        for name in _PARAMETERS
    ]


def checked(tool: str, arguments: object) -> dict[str, Any]:
    """The arguments that the tool knows, by our names. An optional one that is null or empty was not given."""
    if tool not in _PARAMETERS:
        raise Denied("tools.unknown", tool=tool[:64], tools=", ".join(_PARAMETERS))
    schema, given = _schema(tool), dict[str, Any]()
    for name, value in arguments.items() if isinstance(arguments, dict) else ():
        name = _RECOLLECTS.get(name, str(name))
        if name in schema["properties"] and value is not None and (value != "" or name in schema["required"]):
            given[name] = value
    fits = all(_fits(value, schema["properties"][name]) for name, value in given.items())
    if not (fits and given.keys() >= set(schema["required"]) and isinstance(arguments, dict | None)):
        raise Denied("tools.arguments", tool=tool, parameters=", ".join(map(_described, _PARAMETERS[tool])))
    return given


def _schema(tool: str) -> dict[str, Any]:
    names = [name.rstrip("?") for name in _PARAMETERS[tool]]
    return {
        "type": "object",
        "properties": {name: _shape(name) | {"description": say(f"mcp.about_{name}")} for name in names},
        "required": [name for name in names if name in _PARAMETERS[tool]],
    }


def _shape(name: str) -> dict[str, Any]:
    return _SHAPES.get(name, {"type": "string"})


def _fits(value: Any, shape: dict[str, Any]) -> bool:
    if type(value) is not _TYPES[shape["type"]]:
        return False
    return bool(1 <= value <= MOST_HITS) if "maximum" in shape else value in shape.get("enum", [value])


def _described(parameter: str) -> str:
    shape = _shape(parameter.rstrip("?"))
    return f"{parameter} ({f'1-{MOST_HITS}' if 'maximum' in shape else '|'.join(shape.get('enum', [shape['type']]))})"
