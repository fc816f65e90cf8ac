"""All that `install` and `uninstall` do: planned first, so that the person can be asked."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from ..agents.person.by_hand import bring_along
from ..agents.workspace import Project, open_workspace
from ..memory.locations.registry import Projects
from ..memory.run import Change
from ..settings import places
from ..settings.edit import set_option
from ..settings.errors import DreamwardError
from ..settings.messages import say
from .installers import INSTALLERS
from .installers.files import apply
from .installers.hook_line import find_hook

SHARE = "memory.share_with_claude_code"


@dataclass
class Plan:
    host: str
    hook: Path | None
    settings: dict[str, str] = field(default_factory=dict)
    """Ours, as `config set` takes them."""
    notes: list[str] = field(default_factory=list)

    changes: list[Change] = field(init=False)

    def __post_init__(self) -> None:
        self.changes = self._changes()

    def _changes(self) -> list[Change]:
        """The entries that call a file come after it, and go before it."""
        changes = [change for change in INSTALLERS[self.host].changes(self.hook) if change.before != change.after]
        return changes if self.hook else changes[::-1]

    def carry_out(self) -> None:
        apply(self._changes())  # anew, for a running host may have rewritten its files while the person was asked
        for key, value in self.settings.items():
            set_option(key, value)
        if self.settings.get(SHARE) == "true":
            self.notes += _bring_all_along()


def plan_install(host: str, project: Project, share: bool | None) -> Plan:
    """Unless `share` says, Claude Code's memory folder is shared if the person has not chosen a place yet."""
    hook, installer = find_hook(), INSTALLERS[host]
    plan = Plan(host, hook)
    has_chosen = any(key in project.loaded.origins for key in (SHARE, "memory.shared_projects", "memory.directory"))
    if share is None and installer.host.shares_memory and not has_chosen:
        share = True
    if share is not None and (share != project.settings.share_with_claude_code or SHARE not in project.loaded.origins):
        plan.settings[SHARE] = str(share).lower()
    if not shutil.which(installer.program):
        plan.notes.append(say("install.no_host", program=installer.program))
    if any(part.startswith("archive-v") for part in hook.parts):
        plan.notes.append(say("install.passing_copy", hook=hook))
    if os.environ.get("DREAMWARD_HOME"):
        plan.notes.append(say("install.home_variable"))
    return plan


def plan_uninstall(host: str) -> Plan:
    return Plan(host, None, notes=INSTALLERS[host].parting())


def _bring_all_along() -> list[str]:
    """Sharing moves every project's folder. Each copy is a run, which can be undone."""
    with Projects() as projects:
        known = projects.kept_in(places.home() / "projects")
    notes = []
    for root, folder in known:
        try:
            with open_workspace(root) as workspace:
                if folder in workspace.location.left_behind:
                    run = bring_along(workspace, folder)
                    notes += [f"{root}: {note}" for note in (run.reason, *run.notes) if note]
        except DreamwardError as error:
            notes.append(f"{root}: {error}")
    return notes
