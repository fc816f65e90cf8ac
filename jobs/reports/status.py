"""A project's health: where the memory is and why, what waits, what failed, what was spent and what protects it."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ...agents.extraction.extract import CURSOR
from ...agents.models.choice import EMBEDDED, Request, model_name
from ...agents.models.spend import Spend, Spent
from ...agents.permissions import protection
from ...agents.switches import paused, writing_off
from ...agents.workspace import Workspace
from ...memory.history import expire_suggestions
from ...memory.review.holds import WINDOW
from ...memory.run import Run
from ...policies.writes import kind_of
from ...settings.messages import say
from ...settings.schema import Settings
from ..intake import take_in
from ..queue import Queue
from ..waiting import why_undone
from . import faults
from .elsewhere import failed_elsewhere, unseen
from .news import headline


@dataclass(frozen=True)
class Status:
    facts: dict[str, Any]
    week: dict[str, int]
    today: dict[str, Any]
    held: list[Run]
    failed: list[Run]
    notes: list[str]
    is_failing: bool
    """Whether a helper's latest work failed, as opposed to a failure that is over."""
    is_untidy: bool

    def to_json(self) -> dict[str, Any]:
        last_failure = self.failed[-1].to_json() if self.failed else None
        runs = {"held_runs": [run.id for run in self.held], "last_failure": last_failure}
        return self.facts | runs | {"today": self.today, "last_week": self.week}

    def lines(self) -> list[tuple[str, str | None]]:
        """Each with its colour. The notes are not among them."""
        price = "" if self.today["cost_usd"] is None else f", ${self.today['cost_usd']:.4f}"
        today = say("jobs.today", **self.today) + price
        facts = self.facts | {"model": say("cli.no_model")} if self.facts["model"] == EMBEDDED else self.facts
        lines: list[tuple[str, str | None]] = [(say("cli.status", **facts, **self.week, today=today), None)]
        lines += [(f"  {headline(run)}", "yellow") for run in self.held[:10]]
        if self.held:
            lines.append((say("cli.go_review"), None))
        if self.failed:
            lines.append((say("cli.failures"), None))
        return lines + [(f"  {text}", "red") for text in _failures(self.failed)]


def status_of(workspace: Workspace, conversation: str = "") -> Status:
    memory, settings, root = workspace.memory, workspace.settings, workspace.project.root
    expire_suggestions(memory, settings.suggestion_days)
    folder = memory.snapshot()
    held, lately = memory.ledger.records("held", 0), memory.ledger.since(time.time() - WINDOW)
    failed = [run for run in lately if run.status == "failed"]
    failed += [run for _, run in failed_elsewhere(workspace, time.time() - WINDOW)]
    failed.sort(key=lambda run: run.started)
    with Queue() as queue, Spend() as spend:
        stuck, spent = take_in(queue), spend.today()
        jobs, aside = queue.open(str(root)), queue.aside(str(root), memory.ledger.handled(CURSOR))
    notes = [writing_off(settings), paused(root, conversation), *workspace.notes, *stuck, *unseen(workspace)]
    notes += [why_undone(job) for job in jobs if job.state in ("capped", "failed")]
    notes += [batch.notice for batch in aside]
    untidy = faults.untidy(memory, folder)
    notes += [*faults.of_files(folder), *untidy]
    facts = {
        "memory_dir": str(workspace.location.directory),
        "why": workspace.location.why,
        "project": str(root),
        "memories": sum(kind_of(path) == "memory" for path in folder.files),
        "held": len(held),
        "failed": len(failed),
        "queued": sum(job.state not in ("given_up", "paused") for job in jobs if job.kind != "look"),
        "set_aside": len(aside),
        "paused": bool(paused(root, conversation)),
        "model": _models(settings),
        "protection": protection(settings),
    }
    is_failing = bool(aside) or any(job.state == "failed" for job in jobs) or bool(faults.still_failing(lately))
    notes = list(filter(None, notes))
    return Status(facts, _week(lately), _today(spent, settings), held, failed, notes, is_failing, bool(untidy))


def _failures(failed: list[Run]) -> list[str]:
    """The last three causes, each with its latest run."""
    by_reason: dict[str, list[Run]] = {}
    for run in reversed(failed):
        by_reason.setdefault(run.reason, []).append(run)
    lines = []
    for runs in list(by_reason.values())[:3]:
        repeats = f" (×{len(runs)})" if len(runs) > 1 else ""
        lines.append(f"{datetime.fromtimestamp(runs[0].started):%m-%d %H:%M}{repeats} {headline(runs[0])}")
    return lines


def _models(settings: Settings) -> str:
    extract, dream = (model_name(Request(), settings, own) for own in (settings.extract_model, settings.dream_model))
    return extract if extract == dream else f"{extract} (extract), {dream} (dream)"


def _week(runs: list[Run]) -> dict[str, int]:
    return {
        "runs": len(runs),
        "skipped": sum(run.status == "skipped" for run in runs),
        "denied": sum(len(run.denied) for run in runs),
        "requests": sum(run.usage["requests"] for run in runs),
        "tokens": sum(run.usage["input_tokens"] + run.usage["output_tokens"] for run in runs),
    }


def _today(spent: Spent, settings: Settings) -> dict[str, Any]:
    caps = {"daily_requests": settings.daily_requests, "daily_tokens": settings.daily_tokens}
    return {"requests": spent.requests, "tokens": spent.tokens, "cost_usd": spent.cost} | caps
