"""A log is a tree of records. This is its outline, without any text, and the branch that still stands."""

from dataclasses import dataclass
from enum import Enum, auto

from ..fields import Record, blocks, mapping, string, texts
from ..log import Log
from .typed import is_command, typed_text


class Kind(Enum):
    PROMPT = auto()
    COMMAND = auto()
    TEXT = auto()
    """The assistant says something, and may also call tools."""
    CALL = auto()
    RESULT = auto()
    OTHER = auto()


@dataclass(slots=True)
class Node:
    uuid: str
    parent: str
    offset: int
    kind: Kind


class Tree:
    def __init__(self, log: Log) -> None:
        self.nodes: list[Node] = []
        self.has_sidechain = False
        self._position: dict[str, int] = {}
        self._read(log)

    def standing_branch(self) -> list[int]:
        """Positions from the root to the newest message. A lost or circular link leads to the record before."""
        spoken = (p for p in reversed(range(len(self.nodes))) if self.nodes[p].kind not in (Kind.OTHER, Kind.RESULT))
        branch: dict[int, None] = {}
        position = next(spoken, -1)
        while position >= 0:
            branch[position] = None
            parent = self.parent_of(position)
            position = min(branch) - 1 if parent in branch else parent
        return list(reversed(branch))

    def parent_of(self, position: int) -> int:
        """-1 for a root."""
        parent = self.nodes[position].parent
        return self._position.get(parent, position - 1) if parent else -1

    def _read(self, log: Log) -> None:
        vouching: set[str] = set()
        unvouched: list[tuple[Node, str]] = []
        session = ""
        for line in log.lines():
            record = line.record
            if record.get("isSidechain"):
                self.has_sidechain = True
            elif (uuid := string(record, "uuid")) and uuid not in self._position:
                node = Node(uuid, self._parent(record, session), line.offset, _kind(record))
                self._position[uuid] = len(self.nodes)
                self.nodes.append(node)
                session = string(record, "sessionId") or session
                if "promptSource" in record:
                    vouching.add(string(record, "version"))
                elif node.kind is Kind.PROMPT and record["type"] == "user":
                    unvouched.append((node, string(record, "version")))
        for node, version in unvouched:
            if version in vouching:  # A release that marks what was typed did not mark this.
                node.kind = Kind.OTHER

    def _parent(self, record: Record, session: str) -> str:
        if parent := string(record, "parentUuid") or string(record, "logicalParentUuid"):
            return parent
        rewound_to_start = (
            "parentUuid" in record
            and string(record, "sessionId") == session
            and (record.get("type") == "attachment" or bool(typed_text(record)))
        )
        return "" if rewound_to_start or not self.nodes else self.nodes[-1].uuid


def _kind(record: Record) -> Kind:
    message = mapping(record, "message")
    content = message.get("content")
    if record.get("type") == "assistant":
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return Kind.OTHER
        return Kind.TEXT if texts(content) else Kind.CALL if blocks(content, "tool_use") else Kind.OTHER
    if record.get("type") == "user" and blocks(content, "tool_result"):
        return Kind.RESULT
    return Kind.COMMAND if is_command(record) else Kind.PROMPT if typed_text(record) else Kind.OTHER
