"""What the library answers with. No detected secret is in any of it. A later release may add fields."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from ..memory.run import Status


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    """One thing that is remembered: a Markdown file.

    path: Its name in the memory, for `Memory.edit` and `Memory.forget`.
    description: Its one-line summary.
    body: Its Markdown, without the frontmatter.
    modified: When it was last changed, in UTC.
    """

    path: str
    description: str
    body: str
    modified: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A memory that `Memory.search` found.

    path, description: As those of its `Topic`.
    score: Higher is better. Scores of different searches cannot be compared.
    snippet: The part that matches best.
    """

    path: str
    score: float
    description: str
    snippet: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """What a run did, or would do, to one file. The index, MEMORY.md, is one too.

    path: The file's name in the memory.
    op: "create", "update" or "delete".
    before, after: Its whole text, or None where it did not exist.
    quotes: The person's words that the change rests on.
    """

    path: str
    op: Literal["create", "update", "delete"]
    before: str | None
    after: str | None
    quotes: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Denial:
    """Something that a run tried, and the policy refused.

    tool: What was called.
    rule: The name of the rule that refused it.
    reason: Why, and what to do instead.
    """

    tool: str
    rule: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """What a helper spent in one run. Your own agent's requests are not counted, in a `Cage` or outside.

    requests, input_tokens, output_tokens: With every try.
    cost_usd: In US dollars, or None if no request had a known price.
    """

    requests: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One entry of a memory's history, as it stood when you asked.

    id: For `Memory.approve`, `reject` and `undo`.
    helper: Who acted: "extract", "dream", "tools" (your agent), a helper's or a cage's name, or a method's.
    status: "committed" and "unchanged" are done. "held" waits for `approve` or `reject`, and "rejected" was turned
        down. "skipped" ran no helper, "proposed" is a dry run, and "failed" changed nothing.
    reason: Why, in words for a person. It may be empty.
    cause: The `DreamwardError.key` of what stopped it, or empty.
    time: When it began, in UTC.
    model: The name of the helper's model, or empty.
    changes, denied, usage: What it changed, was refused and spent.
    notes: Anything else that a person should know.
    undone_by: The id of the run that reverted it, or None.
    """

    id: str
    helper: str
    status: Status
    reason: str
    cause: str
    time: datetime
    model: str
    changes: tuple[Change, ...]
    denied: tuple[Denial, ...]
    usage: Usage
    notes: tuple[str, ...]
    undone_by: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What `Memory.judge` says of a command. It is true if the command is allowed.

    allowed: Whether a helper could run it.
    rule: The name of the rule that decided.
    reason: Why, and for a denial what to do instead.
    """

    allowed: bool
    rule: str
    reason: str

    def __bool__(self) -> bool:
        return self.allowed


# A fleet's workers may be of a later release, so each of these takes only the fields that it knows.


def run_of(record: dict[str, Any]) -> Run:
    usage = _some(record["usage"], "requests", "input_tokens", "output_tokens")
    return Run(
        **_some(record, "id", "helper", "status", "reason", "cause", "model", "undone_by"),
        time=datetime.fromisoformat(record["time"]),
        changes=tuple(
            Change(**_some(change, "path", "op", "before", "after"), quotes=tuple(change["quotes"]))
            for change in record["changes"]
        ),
        denied=tuple(Denial(**_some(denial, "tool", "rule", "reason")) for denial in record["denied"]),
        usage=Usage(**usage, cost_usd=record["cost_usd"]),
        notes=tuple(record["notes"]),
    )


def topic_of(record: dict[str, Any]) -> Topic:
    return Topic(**_some(record, "path", "description", "body"), modified=datetime.fromisoformat(record["modified"]))


def hit_of(record: dict[str, Any]) -> Hit:
    return Hit(**_some(record, "path", "score", "description", "snippet"))


def verdict_of(record: dict[str, Any]) -> Verdict:
    return Verdict(**_some(record, "allowed", "rule", "reason"))


def _some(record: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: record[name] for name in names}
