"""`status`: where the memory is and why, what waits, what failed, and what protects it."""

import os
import time

from ..agents.permissions import protection
from ..memory.health import format_notes, index_overflow, secret_notes
from ..memory.history import expire_suggestions
from ..memory.projects import Projects
from ..memory.review import WINDOW
from ..policies.secrets import redact
from ..policies.writes import kind_of
from ..settings.messages import say
from .base import Where, command
from .output import headline, line, print_json, print_notes


@command("status")
def status(where: Where) -> None:
    with where.workspace() as workspace:
        memory, settings = workspace.memory, workspace.settings
        expire_suggestions(memory, settings.suggestion_days)
        folder = memory.snapshot()
        held = memory.ledger.with_status("held")
        lately = memory.ledger.since(time.time() - WINDOW)
    memories = sum(kind_of(path) == "memory" for path in folder.files)
    notes = [*workspace.notes, *index_overflow(folder.files.get(folder.index, "")), *secret_notes(folder.files)]
    notes += [*folder.problems.values(), *format_notes(folder)]
    if not memories and where.memory_dir is None:
        with Projects() as projects:
            stranded = [old for old in projects.stranded() if old not in workspace.location.left_behind]
        notes += [say("location.stranded", folder=old) for old in stranded]
    failed = [run for run in lately if run.status == "failed"]
    week = {
        "runs": len(lately),
        "skipped": sum(run.status == "skipped" for run in lately),
        "denied": sum(len(run.denied) for run in lately),
        "requests": sum(run.usage["requests"] for run in lately),
        "tokens": sum(run.usage["input_tokens"] + run.usage["output_tokens"] for run in lately),
    }
    facts = {
        "memory_dir": str(workspace.location.directory),
        "why": workspace.location.why,
        "project": str(workspace.project.root),
        "memories": memories,
        "held": len(held),
        "failed": len(failed),
        "model": os.environ.get("DREAMWARD_MODEL") or settings.model,
        "protection": protection(settings),
    }
    if where.as_json:
        runs = {"held_runs": [run.id for run in held], "last_failure": failed[-1].to_json() if failed else None}
        print_json(facts | runs | {"last_week": week, "notes": list(map(redact, notes))})
        return
    line(say("cli.status", **facts, **week))
    for run in held[:10]:
        line(f"  {headline(run)}", "yellow")
    if held:
        line(say("cli.go_review"))
    for run in failed[-3:]:
        line(f"  {headline(run)}", "red")
    print_notes(notes)
