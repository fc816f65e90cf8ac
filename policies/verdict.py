"""The answer to every question put to a policy."""

from dataclasses import dataclass

from ..settings.messages import say


@dataclass(frozen=True)
class Verdict:
    allowed: bool
    rule: str
    reason: str = ""

    def to_json(self) -> dict[str, str]:
        return {"verdict": "allow" if self.allowed else "deny", "rule": self.rule, "reason": self.reason}


class Denied(Exception):  # noqa: N818
    """Raised by a check that says no. `rule` is also the catalogue entry that says why, and what to do instead."""

    def __init__(self, rule: str, /, **values: object) -> None:
        super().__init__(say(rule, **values))
        self.verdict = Verdict(False, rule, str(self))
