"""A log is a tree of records. This is its outline, without any text, and the branch that still stands."""

from dataclasses import dataclass
from enum import Enum, auto

from ..fields import Record, blocks, mapping, string, texts
from ..log import Log
from .typed import has_unknown_source, is_command, is_vouched, typed_text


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
    number: int
    offset: int
    kind: Kind
    is_planning: bool


class Tree:
    def __init__(self, log: Log) -> None:
        self.nodes: list[Node] = []
        self.unknown_sources = 0
        self._position: dict[str, int] = {}
        self._session = ""
        self._has_links = True
        self._meta: set[str] = set()
        self._marking_releases: set[str] = set()
        self._unvouched: list[tuple[Node, str]] = []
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
        is_planning = bool(log.start.carried)
        for line in log.lines():
            record = line.record
            if record.get("isSidechain"):
                continue
            is_planning = _is_planning(record, is_planning)
            uuid = string(record, "uuid")
            if uuid and uuid not in self._position:
                parent = self._parent(record)
                if log.is_before_start(parent, self._position):
                    parent = ""
                self._add(Node(uuid, parent, line.number, line.offset, _kind(record), is_planning), record)
        for node, release in self._unvouched:
            if release in self._marking_releases:  # It marks what was typed, and did not mark this.
                node.kind = Kind.OTHER

    def _add(self, node: Node, record: Record) -> None:
        self._position[node.uuid] = len(self.nodes)
        self.nodes.append(node)
        self._session = string(record, "sessionId") or self._session
        self.unknown_sources += has_unknown_source(record)
        if record.get("isMeta"):
            self._meta.add(node.uuid)
        if record.get("type") == "assistant":
            self._has_links = bool(record.get("parentUuid"))
        if record.get("promptSource"):
            self._marking_releases.add(string(record, "version"))
        elif node.kind is Kind.PROMPT and record["type"] == "user" and not is_vouched(record):
            self._unvouched.append((node, string(record, "version")))

    def _parent(self, record: Record) -> str:
        """Without a link, a record is either a rewind to the very start or simply the next one.

        The second is the case after `/clear`, after an old compaction, and in logs that other tools wrote.
        """
        if parent := string(record, "parentUuid") or string(record, "logicalParentUuid"):
            # Release 1.0 writes its caveat once and hangs every later command from it. That is no rewind.
            return self.nodes[-1].uuid if parent in self._meta and is_command(record) else parent
        rewound = (
            self._has_links
            and "parentUuid" in record
            and string(record, "sessionId") == self._session
            and (record.get("type") == "attachment" or bool(typed_text(record)))
        )
        return "" if rewound or not self.nodes else self.nodes[-1].uuid


def _is_planning(record: Record, was_planning: bool) -> bool:
    """A prompt names its mode, unless it was sent while the assistant worked."""
    if mode := string(record, "permissionMode"):
        return mode == "plan"
    return was_planning and mapping(record, "attachment").get("type") != "plan_mode_exit"


def _kind(record: Record) -> Kind:
    message = mapping(record, "message")
    content = message.get("content")
    if record.get("type") == "assistant":
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return Kind.OTHER
        if texts(content):
            return Kind.TEXT
        return Kind.CALL if blocks(content, "tool_use") else Kind.OTHER
    if record.get("type") == "user" and blocks(content, "tool_result"):
        return Kind.RESULT
    if is_command(record):
        return Kind.COMMAND
    return Kind.PROMPT if typed_text(record) else Kind.OTHER
