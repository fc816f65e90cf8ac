"""`install` and `uninstall`: show the plan, ask, and carry it out."""

from contextlib import suppress

import click

from ..agents.models.choice import EMBEDDED, Request, choose
from ..agents.workspace import Project
from ..hosts.installers import INSTALLERS
from ..hosts.setup import SHARE, Plan, plan_install, plan_uninstall
from ..policies.secrets.filter import redact
from ..settings.edit import check_option
from ..settings.errors import DreamwardError, InputError
from ..settings.hosts import HOSTS
from ..settings.messages import say
from .asking import answer_to, confirm
from .base import DRY_RUN, YES, Where, command
from .helpers import model_names
from .output import diff_of, line, print_diff, print_json, print_notes

_host = click.argument("host", type=click.Choice(HOSTS), metavar="HOST")


@command("install", examples=[f"install {host}" for host in HOSTS], has_scopes=False)
@_host
@YES
@DRY_RUN
@click.option("--model", metavar="MODEL", help="install_model", shell_complete=model_names)
@click.option("--share/--no-share", default=None)
def install(where: Where, host: str, yes: bool, dry_run: bool, model: str | None, share: bool | None) -> None:
    project, installer = where.project(), INSTALLERS[host]
    plan = plan_install(host, project, share)
    if model:
        _set_model(plan, project, model)
    for key, value in plan.settings.items():
        check_option(key, value)
    if not where.as_json:
        _show(plan, with_diffs=True)
        _sum_up(plan)
    if not (yes or dry_run) and (plan.changes or plan.settings):
        confirm(say("install.confirm"), where.as_json)
        if not model and "model" not in project.loaded.origins and HOSTS[host].login:
            _ask_for_model(plan, project)
    if not dry_run:
        plan.carry_out()
        if where.project().settings.model == EMBEDDED:
            or_login = say("install.or_login", host=host) if HOSTS[host].login else ""
            plan.notes.append(f"{say('install.embedded')} {or_login}".rstrip())
        plan.notes += installer.advice(project.start)
        try:
            plan.notes += installer.faults()
        except InputError as error:
            plan.notes.append(str(error))
    _report(plan, where, dry_run, "installed")


@command("uninstall", has_scopes=False)
@_host
@click.option("-y", "--yes", is_flag=True, hidden=True)
@DRY_RUN
def uninstall(where: Where, host: str, yes: bool, dry_run: bool) -> None:
    """It asks nothing, as it takes out only what `install` puts back."""
    plan = plan_uninstall(host)
    if not where.as_json:
        _show(plan, with_diffs=dry_run)
    if not dry_run:
        plan.carry_out()
    _report(plan, where, dry_run, "uninstalled" if plan.changes else "not_installed")


def _ask_for_model(plan: Plan, project: Project) -> None:
    provider = ""
    with suppress(DreamwardError):
        provider = INSTALLERS[plan.host].provider()
    kind = "provider" if HOSTS[plan.host].login == "provider" else "login"
    login = say(f"install.offer_{kind}", host=plan.host, provider=f" ({provider})" if provider else "")
    line(say("install.which_model", login=login))
    while True:
        typed = answer_to(say("install.model_prompt"), "1")
        try:
            return _set_model(plan, project, {"1": plan.host, "2": EMBEDDED}.get(typed, typed))
        except InputError as error:
            line(str(error), "red")


def _set_model(plan: Plan, project: Project, model: str) -> None:
    choose(Request(model), project.settings)
    if model != project.settings.model or "model" not in project.loaded.origins:
        plan.settings["model"] = model


def _show(plan: Plan, with_diffs: bool) -> None:
    for change in plan.changes:
        line(say(f"install.{change.op}", file=change.path), bold=True)
        if with_diffs and change.path.endswith((".json", ".toml", ".yml")):
            print_diff(diff_of(change)[2:], "    ")
    for key, value in plan.settings.items():
        line(say("install.set", key=key, value=value), bold=True)


def _sum_up(plan: Plan) -> None:
    """The diffs are longer than a screen, so what they come to stands last, above the question."""
    if plan.changes:
        line("\n" + say("install.in_short", title=HOSTS[plan.host].title, host=plan.host))
    if plan.settings.get(SHARE) == "true":
        line(say("install.shares"))


def _report(plan: Plan, where: Where, dry_run: bool, outcome: str) -> None:
    if where.as_json:
        changes = [{"path": change.path, "op": change.op} for change in plan.changes]
        facts = {"host": plan.host, "applied": not dry_run, "changes": changes, "settings": plan.settings}
        print_json(facts | {"notes": list(map(redact, plan.notes))})
        return
    line(say("install.dry_run" if dry_run else f"install.{outcome}", host=plan.host), "green")
    print_notes(plan.notes, most=len(plan.notes))
