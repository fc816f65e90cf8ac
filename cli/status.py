"""`status`, which is also what `dreamward` alone shows."""

import shutil

from ..agents.switches import writing_off
from ..agents.workspace import Workspace
from ..hosts.installers import INSTALLERS, faults_of_installed
from ..jobs.reports.status import Status, status_of
from ..memory.locations.registry import Projects
from ..policies.secrets.filter import redact
from ..settings.errors import DreamwardError
from ..settings.hosts import HOSTS
from ..settings.messages import say
from .base import Where, command
from .output import line, print_json, print_notes


@command("status")
def status(where: Where) -> None:
    with where.working("folder"), where.workspace() as workspace:
        found = status_of(workspace)
    hosts, faults = [name for name in HOSTS if _is_connected(name)], faults_of_installed()
    notes = [*faults, *found.notes]
    if not found.facts["memories"] and where.memory_dir is None:
        with Projects() as projects:
            stranded = [old for old in projects.stranded() if old not in workspace.location.left_behind]
        notes += [say("location.stranded", folder=old) for old in stranded]
    if where.as_json:
        print_json(found.to_json() | {"hosts": hosts, "notes": list(map(redact, notes))})
        return
    line(say("cli.hosts", hosts=", ".join(hosts) or say("cli.no_hosts")))
    for text, colour in found.lines():
        line(text, colour)
    print_notes(notes)
    if where.memory_dir is None:  # the steps are for the project's own memory
        step = _next_step(workspace, found, hosts, faults)
        line("\n" + say(f"cli.step_{step}", host=_likeliest_host()), bold=True)
        line(say("cli.all_commands"))


def _is_connected(host: str) -> bool:
    try:
        return bool(INSTALLERS[host].hook())
    except DreamwardError:  # its settings cannot be read, which `doctor` explains
        return False


def _next_step(workspace: Workspace, found: Status, hosts: list[str], faults: list[str]) -> str:
    steps = {
        "bring": workspace.location.left_behind,
        "resume": found.facts["paused"],
        "doctor": faults or found.is_failing,
        "review": found.held,
        "install": not hosts,
        "dream": found.is_untidy and not writing_off(workspace.settings, "dream.enabled"),
        "backfill": not found.facts["memories"] and not writing_off(workspace.settings, "extract.enabled"),
    }
    return next((step for step, is_due in steps.items() if is_due), "ui")


def _likeliest_host() -> str:
    return next((host.name for host in HOSTS.values() if shutil.which(host.program)), next(iter(HOSTS)))
