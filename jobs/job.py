"""The work that one conversation, or a dream, has waiting in one project, and when it is tried again."""

import math
import time
from dataclasses import dataclass, field
from typing import Literal

from ..memory.run import Run
from .failures import hit_a_limit, may_pass

State = Literal["due", "idle", "counting", "paused", "capped", "failed", "given_up"]
"""`counting` waits for more turns. `given_up` is idle, but `wait` has yet to report why."""

DELAYS = (2, 6, 60, 300, 1800, 3600)
"""Seconds before each further try. The last repeats."""
QUICK_TRIES = 2
"""A worker stays for so many further tries. Later ones wait for the project's next event."""
LONGEST_STAY = 120
LONGEST_EMBARGO = 24 * 3600
STRIKES = 3
LOOK = "look"
"""In place of a log, which is an absolute path: the job only looks for other programs' edits."""


@dataclass
class Job:
    root: str
    log: str
    """Empty for a dream."""
    duty: str = ""
    """Empty for extraction. Each other helper of a conversation has a job, and tries, of its own."""
    cwd: str = ""
    host: str = ""
    conversation: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    """The host's variables that choose the model and the memory folder."""
    heard: float = 0
    """When the latest event came."""
    turn_ended: float = 0
    size: int = 0
    """Of the log, at the latest event."""
    reply: list[int] = field(default_factory=list)
    is_read_only: bool = False
    writable_until: float = 0
    """When the last turn ended that the host did not report as read-only."""
    is_over: bool = False
    """The conversation has ended, or another has begun, so no turn waits for further ones."""
    trigger: str = ""
    """The latest moment that asked for the duty."""
    is_mid_turn: bool = False
    """That moment came before the end of a turn, so the duty is due again at that end."""
    ending: str = ""

    state: State = "idle"
    reason: str = ""
    tried: float = 0
    tries: int = 0
    due: float = 0
    embargo: float = 0
    """Until when the provider has asked to be left alone."""
    batch: list[str] = field(default_factory=list)
    """The ids of the turns that hit a limit, or went unanswered. Those that failed last come last."""
    strikes: int = 0

    @property
    def kind(self) -> Literal["look", "duty", "dream", "extract"]:
        if self.log == LOOK:
            return "look"
        if self.duty:
            return "duty"
        return "extract" if self.log else "dream"

    @property
    def helper(self) -> str:
        return self.duty or ("extract" if self.log else "dream")

    def rest(self, state: State, reason: str = "") -> None:
        self.state, self.reason, self.tries = state, reason, 0

    def fail(self, run: Run) -> None:
        self.tries += 1
        if not may_pass(run):
            self.tries = max(self.tries, QUICK_TRIES + 1)
        self.state, self.reason = "failed", run.reason
        self.due = time.time() + DELAYS[min(self.tries, len(DELAYS)) - 1]
        self.embargo = time.time() + min(run.retry_after, LONGEST_EMBARGO) if run.retry_after else 0
        if hit_a_limit(run):
            self.strikes += 1

    def ready_at(self, woken: float, embargo: float, insist: bool) -> float:
        """When a worker that was `woken` then should try it, or infinity if that is too far off to stay for.

        With `insist`, an earlier failure is tried again without its delay.
        """
        worth_a_look = ("capped", "paused", "failed") if insist else ("capped", "paused")
        if self.state == "due" or (self.tried < woken and self.state in worth_a_look):
            ready, stay = embargo, LONGEST_STAY
        elif self.state == "failed":
            ready, stay = max(self.due, embargo), LONGEST_STAY if self.tries <= QUICK_TRIES else 0
        else:
            return math.inf
        return ready if ready <= time.time() + stay else math.inf
