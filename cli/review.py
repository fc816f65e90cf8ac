"""The commands that decide on held runs."""

import click

from ..agents.models.choice import EMBEDDED
from ..jobs.reports.elsewhere import held_elsewhere
from ..memory import history
from ..memory.run import Run
from ..memory.store import Memory
from ..settings.errors import DreamwardError, InputError
from ..settings.messages import say
from .asking import answer_to
from .base import Where, command
from .history import memory_with, run_ids
from .output import line, print_error, print_json
from .runs import finish, in_full, print_details, print_suggestion, status_of

ANSWERS = {
    "approve": ("a", "y", "yes"),
    "reject": ("r",),
    "skip": ("s",),
    "diff": ("d",),
    "quit": ("q",),
}


@command("approve", examples=["approve 3f6fadf4"])
@click.argument("run", shell_complete=run_ids("held"))
def approve(where: Where, run: str) -> int:
    with memory_with(where, run) as memory:
        result, conflict = history.approve(memory, run)
    if not conflict:
        return finish(result, where.as_json)
    if where.as_json:
        print_json(result.to_json() | {"reason": conflict})
    print_error(conflict)
    return 1


@command("reject", examples=["reject 3f6fadf4"])
@click.argument("run", shell_complete=run_ids("held"))
def reject(where: Where, run: str) -> int:
    with memory_with(where, run) as memory:
        return finish(history.reject(memory, run), where.as_json)


@command("review")
def review(where: Where) -> int:
    with where.workspace() as workspace:
        history.expire_suggestions(workspace.memory, workspace.settings.suggestion_days)
        held = workspace.memory.ledger.with_status("held")
        if where.as_json:
            print_json([in_full(run) for run in held])
            return 0
        if not held:
            line(say("cli.nothing_held"))
        code = _step_through(workspace.memory, held)
        for note in held_elsewhere(workspace):
            line(note, "yellow")
    return code


def _step_through(memory: Memory, held: list[Run]) -> int:
    code = 0
    for number, run in enumerate(held, start=1):
        line(f"\n[{number}/{len(held)}]", bold=True)
        if run.holds == ["suggestion"] and run.model == EMBEDDED:  # a model also writes headings and frontmatter
            print_suggestion(run)
        else:
            print_details(run)
        while (answer := _ask()) == "diff":
            print_details(run)
        if answer == "quit":
            break
        try:
            if answer == "approve" and (conflict := history.approve(memory, run.id)[1]):
                print_error(conflict)
                code = 1
            elif answer == "reject":
                history.reject(memory, run.id)
        except DreamwardError as error:  # it was decided elsewhere in the meantime
            print_error(str(error))
        line(f"{run.id}: {status_of(memory.ledger.record(run.id))}")
    return code


def _ask() -> str:
    while True:
        try:
            typed = answer_to("\n" + say("cli.review_prompt"), "skip").lower()
        except InputError:  # the input has ended, and the rest stay held
            return "quit"
        for answer, short_forms in ANSWERS.items():
            if typed == answer or typed in short_forms:
                return answer
