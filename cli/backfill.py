"""`backfill`: the estimate, the question, and what was learned."""

import sys

from ..agents.models.choice import EMBEDDED, Choice, Request, choose
from ..agents.switches import paused, writing_off
from ..agents.workspace import Workspace
from ..jobs import backfill as past
from ..memory.run import Run
from ..policies.writes import kind_of
from ..settings.errors import DreamwardError
from ..settings.messages import say
from ..settings.progress import report
from ..settings.schema import Settings
from .asking import confirm
from .background import ending
from .base import YES, Where, command
from .helpers import model_options
from .output import line, print_notes
from .runs import print_changes

SHOWN = 10


@command("backfill", examples=["backfill --dry-run", "backfill --model anthropic:claude-haiku-4-5 --yes"])
@YES
@model_options
def backfill(where: Where, yes: bool, model: str | None, driver: str | None, dry_run: bool) -> int:
    with where.workspace() as workspace:
        settings = workspace.settings
        choice = choose(Request(model, driver), settings, settings.extract_model)
        if reason := writing_off(settings, "extract.enabled") or paused(workspace.project.root):
            raise DreamwardError("hook.not_done", reason=reason)
        with where.working("finding"):
            found = past.estimate(workspace, choice)
        if not where.as_json:
            _print_estimate(found, choice, settings)
        runs: list[Run] = []
        if found.logs and not dry_run:
            # Without a model nothing is spent, but the turns are used up for a better one.
            if not yes and (found.requests or (sys.stdin.isatty() and not where.as_json)):
                confirm(say("jobs.confirm_backfill"), where.as_json)
            with where.working("turns"):
                runs = _learn(workspace, choice, found)
        if runs and not where.as_json:
            _print_learned(runs, held=len(workspace.memory.ledger.moments("held", since=runs[0].started)))
    problems = list(dict.fromkeys(run.reason for run in runs if past.is_undone(run)))
    estimate = _size(found) | {"cost_usd": found.cost}
    return ending(where, problems, estimate=estimate, runs=[run.to_json() for run in runs], notes=found.notes)


def _learn(workspace: Workspace, choice: Choice, found: past.Estimate) -> list[Run]:
    runs, done = list[Run](), 0
    report("turns", done, found.turns)
    for run, turns in past.backfill(workspace, choice, found.logs):
        runs.append(run)
        done += turns
        report("turns", done, found.turns)
    return runs


def _size(found: past.Estimate) -> dict[str, int]:
    tokens = found.input_tokens + found.output_tokens
    return {"conversations": len(found.logs), "turns": found.turns, "requests": found.requests, "tokens": tokens}


def _print_estimate(found: past.Estimate, choice: Choice, settings: Settings) -> None:
    size = _size(found)
    if not found.logs:
        line(say("jobs.nothing_past"))
    elif choice.driver == EMBEDDED:
        line(say("cli.free_estimate", **size))
    else:
        price = say("jobs.no_price") if found.cost is None else f"${found.cost:.2f}"
        line(say("jobs.estimate", **size, model=choice.model, price=price))
    print_notes(found.notes)
    if size["requests"] > settings.daily_requests or size["tokens"] > settings.daily_tokens:
        print_notes([say("jobs.over_the_cap")])


def _print_learned(runs: list[Run], held: int) -> None:
    landed = [run for run in runs if run.status == "committed"]
    saved = [(run, change) for run in landed for change in run.changes if kind_of(change.path) != "index"]
    for run, change in saved[-SHOWN:]:
        print_changes([change], run)
    if len(saved) > SHOWN:
        line("  " + say("cli.more_changes", count=len(saved) - SHOWN))
    line(say("cli.backfilled", saved=len({change.path for _, change in saved}), held=held))
    if held:
        line(say("cli.go_review"))
