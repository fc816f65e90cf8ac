"""A project's health: where the memory is and why, what waits, what failed, what was spent and what protects it."""

import time
from dataclasses import dataclass
from typing import Any

from ...agents.extraction.extract import CURSOR
from ...agents.models.choice import Request, model_name, paused, writing_off
from ...agents.models.spend import Spend, Spent
from ...agents.permissions import protection
from ...agents.workspace import Workspace
from ...memory.health import format_notes, index_overflow, secret_notes
from ...memory.history import expire_suggestions
from ...memory.review.holds import WINDOW
from ...memory.run import Run
from ...policies.writes import kind_of
from ...settings.messages import say
from ...settings.schema import Settings
from ..intake import take_in
from ..queue import LOOK, Queue
from ..waiting import why_undone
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

    def lines(self) -> list[tuple[str, str | None]]:
        """Each with its colour. The notes are not among them."""
        price = "" if self.today["cost_usd"] is None else f", ${self.today['cost_usd']:.4f}"
        today = say("jobs.today", **self.today) + price
        lines: list[tuple[str, str | None]] = [(say("cli.status", **self.facts, **self.week, today=today), None)]
        lines += [(f"  {headline(run)}", "yellow") for run in self.held[:10]]
        lines += [(say("cli.go_review"), None)] * bool(self.held)
        return lines + [(f"  {headline(run)}", "red") for run in self.failed[-3:]]


def status_of(workspace: Workspace, conversation: str = "") -> Status:
    memory, settings, root = workspace.memory, workspace.settings, workspace.project.root
    expire_suggestions(memory, settings.suggestion_days)
    folder = memory.snapshot()
    held, lately = memory.ledger.with_status("held"), memory.ledger.since(time.time() - WINDOW)
    failed = [run for run in lately if run.status == "failed"]
    failed += [run for _, run in failed_elsewhere(workspace, time.time() - WINDOW)]
    with Queue() as queue, Spend() as spend:
        stuck, spent = take_in(queue), spend.today()
        jobs, aside = queue.open(str(root)), queue.aside(str(root), memory.ledger.handled(CURSOR))
    notes = [writing_off(settings), paused(root, conversation), *workspace.notes, *stuck, *unseen(workspace)]
    notes += [why_undone(job) for job in jobs if job.state in ("capped", "failed")]
    notes += [batch.notice for batch in aside]
    notes += [*index_overflow(folder.files.get(folder.index, "")), *secret_notes(folder.files)]
    notes += [*folder.problems.values(), *format_notes(folder)]
    facts = {
        "memory_dir": str(workspace.location.directory),
        "why": workspace.location.why,
        "project": str(root),
        "memories": sum(kind_of(path) == "memory" for path in folder.files),
        "held": len(held),
        "failed": len(failed),
        "queued": sum(job.state not in ("given_up", "paused") for job in jobs if job.log != LOOK),
        "set_aside": len(aside),
        "paused": bool(paused(root, conversation)),
        "model": _models(settings),
        "protection": protection(settings),
    }
    return Status(facts, _week(lately), _today(spent, settings), held, failed, list(filter(None, notes)))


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
