"""Our entry in DSH's YAML list of patches. The rest may hold comments and JavaScript, so it is edited as text."""

import json
import re
from pathlib import Path

import yaml

from ...settings.foreign import broken
from ...settings.messages import say

ID = "dreamward"
_NEWLINE = r"(?:\r\n?|\n)"


def patched(file: Path, text: str | None, plugin: str | None) -> str | None:
    """With an entry for `plugin` and no other of ours. DSH refuses a file that holds no list."""
    body = (text or "").removeprefix("\ufeff")
    bom = (text or "").removesuffix(body)
    items = _list(file, body).value
    ours = [item for item in items if _plugin_of(item)]
    wanted = [plugin] if plugin else []
    if list(map(_plugin_of, ours)) == wanted:
        return text
    for item in reversed(ours):
        body = _without(body, _list(file, body), item)
    if plugin:
        body = _with(body, _list(file, body), f"insert: [{{id: {ID}, name: {json.dumps(plugin)}}}]")
    elif not body.strip() and not file.is_symlink():
        return None
    elif _list(file, body).start_mark is None:
        body = _at_end(body, "[]")
    if len(_list(file, body).value) != len(items) - len(ours) + len(wanted):
        raise broken(file, say("settings.foreign_shape"))
    return bom + body


def _list(file: Path, text: str) -> yaml.SequenceNode:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:  # its own text would quote the line, which may hold a key
        raise broken(file, getattr(error, "problem", "YAML")) from None
    if root is None or root.value == "":
        return yaml.SequenceNode("", [])
    if not isinstance(root, yaml.SequenceNode):
        raise broken(file, say("settings.foreign_shape"))
    return root


def _plugin_of(item: yaml.Node) -> str | None:
    inserted = _fields(item).get("insert")
    if isinstance(inserted, yaml.SequenceNode) and len(inserted.value) == 1:
        entry = {key: node.value for key, node in _fields(inserted.value[0]).items()}
        return str(entry.get("name")) if entry.get("id") == ID else None
    return None


def _fields(node: yaml.Node) -> dict[str, yaml.Node]:
    return {str(key.value): value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


def _with(text: str, root: yaml.SequenceNode, entry: str) -> str:
    if not root.flow_style:
        indent = " " * root.start_mark.column if root.value else ""
        return _at_end(text, f"{indent}- {entry}")
    at, comma = (root.value[-1].end_mark.index, ", ") if root.value else (root.start_mark.index + 1, "")
    return f"{text[:at]}{comma}{{{entry}}}{text[at:]}"


def _at_end(text: str, line: str) -> str:
    newline = found[0] if (found := re.search(_NEWLINE, text)) else "\n"
    return text + line + newline if text.endswith(("\r", "\n")) or not text else text + newline + line


def _without(text: str, root: yaml.SequenceNode, item: yaml.Node) -> str:
    before, after = text[: item.start_mark.index], text[_end_of(item) :]
    if root.flow_style:
        if before.rstrip().endswith(","):
            return before.rstrip()[:-1] + after
        return before + re.sub(r"^\s*,\s*", "", after)
    before, later = re.sub(r" *-\s*\Z", "", before), re.split(_NEWLINE, after, maxsplit=1)[1:]
    return before + later[0] if later else re.sub(rf"{_NEWLINE}\Z", "", before)


def _end_of(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)
