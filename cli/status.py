"""The commands that say how things stand, and change nothing."""

from dataclasses import asdict

import click

from ..hosts.doctor import examine
from ..hosts.installers import INSTALLERS, faults_of_installed
from ..jobs.reports.status import Status, status_of
from ..memory.locations.registry import Projects
from ..policies.secrets.filter import redact
from ..settings.messages import say
from .base import Where, command
from .output import line, print_json, print_notes


@command("status")
@click.option("--next", "with_next_step", is_flag=True, hidden=True)
def status(where: Where, with_next_step: bool) -> None:
    with where.workspace() as workspace:
        found = status_of(workspace)
    faults = faults_of_installed()
    notes = [*faults, *found.notes]
    if not found.facts["memories"] and where.memory_dir is None:
        with Projects() as projects:
            stranded = [old for old in projects.stranded() if old not in workspace.location.left_behind]
        notes += [say("location.stranded", folder=old) for old in stranded]
    if where.as_json:
        last_failure = found.failed[-1].to_json() if found.failed else None
        runs = {"held_runs": [run.id for run in found.held], "last_failure": last_failure}
        spend = {"today": found.today, "last_week": found.week}
        print_json(found.facts | runs | spend | {"notes": list(map(redact, notes))})
        return
    for text, colour in found.lines():
        line(text, colour)
    print_notes(notes)
    if with_next_step:
        line(f"\n{say(f'cli.step_{_next_step(found, faults)}')}", bold=True)
        line(say("cli.all_commands"))


def _next_step(found: Status, faults: list[str]) -> str:
    if faults or found.failed:
        return "doctor"
    if found.held:
        return "review"
    if not any(installer.hook() for installer in INSTALLERS.values()):
        return "install"
    return "resume" if found.facts["paused"] else "ui" if found.facts["memories"] else "backfill"


@command("doctor")
def doctor(where: Where) -> int:
    checks = []
    for check in examine(where.folder, where.memory_dir):
        checks.append(check)
        if not where.as_json:
            colour = {"ok": "green", "note": "yellow", "fault": "red"}[check.result]
            line(f"{say(f'doctor.{check.result}')} {check.link}: {check.detail}", colour)
    passed = all(check.result != "fault" for check in checks)
    if where.as_json:
        print_json({"passed": passed, "checks": [asdict(check) | {"detail": redact(check.detail)} for check in checks]})
    return int(not passed)
