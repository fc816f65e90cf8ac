"""The record of one run: what it changed, on whose words, what it was denied and what it cost."""

import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ..policies.verdict import Denied

Status = Literal["committed", "unchanged", "held", "rejected", "skipped", "proposed", "failed"]


@dataclass(frozen=True)
class Change:
    path: str
    before: str | None
    after: str | None

    @property
    def op(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "update"

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


@dataclass
class Run:
    helper: str
    """The helper's name, or the command that the person gave."""
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    status: Status = "failed"
    reason: str = ""
    cause: str = ""
    """The catalogue's key of the error that ended it."""
    retry_after: float = 0
    """Seconds for which the provider asked to be left alone."""
    started: float = field(default_factory=time.time)
    model: str = ""
    conversation: str = ""
    changes: list[Change] = field(default_factory=list)
    quotes: list[list[str]] = field(default_factory=list)
    """Pairs of a path and the person's words."""
    moved: list[list[str]] = field(default_factory=list)
    """Pairs of paths: statements went from the first to the second."""
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each file was deleted, in the words of whoever deleted it."""
    dropped: list[str] = field(default_factory=list)
    denied: list[dict[str, str]] = field(default_factory=list)
    """Each has a `tool`, a `rule` and a `reason`."""
    notes: list[str] = field(default_factory=list)
    pairs: list[list[str]] = field(default_factory=list)
    """Two paths, and whether they look like a `duplicate` or a `contradiction`."""
    usage: dict[str, int] = field(default_factory=lambda: {"requests": 0, "input_tokens": 0, "output_tokens": 0})
    cost: float | None = None
    """In US dollars, where the model's price is known."""
    holds: list[str] = field(default_factory=list)
    """Why it was held: `drops`, `unsourced`, `backdated`, `all` or `suggestion`."""
    by_person: bool = False
    refused: bool = False
    """The person rejected it, as opposed to its having expired."""
    undoes: str = ""
    undone_by: str = ""

    def __post_init__(self) -> None:
        """A record from a damaged ledger must fail where the ledger can still be named."""
        is_whole = self.usage.keys() == {"requests", "input_tokens", "output_tokens"}
        if not (is_whole and all(denial.keys() >= {"tool", "rule", "reason"} for denial in self.denied)):
            raise ValueError(self.id)

    def note_denial(self, tool: str, denial: "Denied") -> None:
        self.denied.append({"tool": tool, "rule": denial.verdict.rule, "reason": str(denial)})

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "helper": self.helper,
            "status": self.status,
            "reason": self.reason,
            "changes": [{"path": change.path, "op": change.op} for change in self.changes],
            "denied": [{"tool": denial["tool"], "rule": denial["rule"]} for denial in self.denied],
            "usage": self.usage,
            "cost_usd": self.cost,
            "model": self.model,
            "time": datetime.fromtimestamp(self.started, UTC).isoformat(timespec="seconds"),
            "notes": self.notes,
            "pairs": [{"paths": pair[:2], "looks_like": pair[2]} for pair in self.pairs],
            "undoes": self.undoes or None,
            "undone_by": self.undone_by or None,
        }
