"""The helpers that run at moments of a conversation: which moment starts each, and one try at such a job."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module

from ..agents.models.choice import paused, writing_off
from ..agents.occasion import Occasion
from ..agents.workspace import Workspace
from ..memory.run import Run
from ..settings.schema import Settings
from .job import STRIKES, Job
from .reading import ended_turns


@dataclass(frozen=True)
class Duty:
    triggers: tuple[str, ...]
    is_on: Callable[[Settings], bool]
    function: str
    """Below `agents`. It is imported only when it has work."""


DUTIES = {
    "digest": Duty(
        ("idle", "commit", "compaction", "end"),
        lambda settings: settings.checkpoints and settings.checkpoints_by == "helper",
        "checkpoints.digest.digest",
    ),
    "maintenance": Duty(("compaction",), lambda settings: settings.maintenance, "contexts.maintenance.maintain"),
    "summary": Duty(("end",), lambda settings: settings.journal and settings.summary, "journal.summary.summarise"),
}


def duty_job(workspace: Workspace, job: Job) -> None:
    """Its batches go in order, and each has three tries. After that it waits for its next trigger."""
    duty, settings = DUTIES[job.duty], workspace.settings
    if not duty.is_on(settings):
        return job.rest("idle")
    if reason := writing_off(settings) or paused(workspace.project.root):
        workspace.memory.settle(Run(job.duty), "skipped", reason)
        return job.rest("idle")
    module, _, name = duty.function.rpartition(".")
    function: Callable[[Workspace, Occasion], Iterator[Run]] = getattr(
        import_module(f"..agents.{module}", __package__), name
    )
    for run in function(workspace, Occasion(job.trigger, job.conversation, ended_turns(workspace, job), job.ending)):
        if run.cause == "model.capped":
            return job.rest("capped", run.reason)
        if run.status == "failed":
            job.fail(run)
            return _give_up(workspace, job, run) if job.tries >= STRIKES else None
        job.tries = 0
    return job.rest("idle")


def _give_up(workspace: Workspace, job: Job, run: Run) -> None:
    """The run may be in a vault's or a conversation's history, and the person looks at the project's."""
    ours = workspace.memory.ledger.last(run.helper, "failed")
    if not (ours and ours.id == run.id):
        workspace.memory.settle(Run(run.helper, model=run.model, cause=run.cause), "failed", run.reason)
    job.rest("given_up", run.reason)
