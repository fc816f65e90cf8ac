"""What the helpers may do, and the verdict on a command."""

from ...agents.helper import switched_on
from ...agents.permissions import permissions
from ...agents.verdicts import judge_of
from ...sandbox.kernel.wall import host_shell
from ..visit import Page, Visit


def policy(visit: Visit) -> Page:
    project, folder = visit.workspace.project, visit.workspace.location.directory
    verdict = judge_of(project, folder, host_shell())(visit.form["command"]) if "command" in visit.form else None
    found = permissions(project, folder, switched_on(project.settings))
    return Page("policy", {"found": found, "verdict": verdict})
